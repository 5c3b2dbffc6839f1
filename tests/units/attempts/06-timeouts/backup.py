# %% right: with_fallbacks between two asyncio.timeout blocks | seeds: 8
from langchain_core.runnables import RunnableLambda


async def ask_with_backup(primary, backup, prompt, patience, seconds):
    async def limited(text):
        async with asyncio.timeout(patience):
            return await primary.ainvoke(text)

    failures = (TimeoutError, ModelAPIError, ModelConnectionError)
    chain = RunnableLambda(limited).with_fallbacks([backup], exceptions_to_handle=failures)
    async with asyncio.timeout(seconds):
        return (await chain.ainvoke(prompt)).content


# %% right: a thread pool and perf_counter | seeds: 8
from time import perf_counter


def ask_with_backup(primary, backup, prompt, patience, seconds):
    end, pool = perf_counter() + seconds, ThreadPoolExecutor(2)
    try:
        return pool.submit(primary.invoke, prompt).result(min(patience, seconds)).content
    except (TimeoutError, ModelAPIError, ModelConnectionError):
        return pool.submit(backup.invoke, prompt).result(end - perf_counter()).content
    finally:
        pool.shutdown(wait=False)


# %% right: wait_for on threads | seeds: 8
async def ask_with_backup(primary, backup, prompt, patience, seconds):
    began = time.time()

    async def ask(model, limit):
        return (await asyncio.wait_for(asyncio.to_thread(model.invoke, prompt), limit)).content

    try:
        return await ask(primary, min(patience, seconds))
    except (TimeoutError, ModelAPIError, ModelConnectionError) as error:
        print("falling back after", repr(error))
    return await ask(backup, seconds - (time.time() - began))


# %% wrong: only a deadline outside the fallback | fails: hang | says: a limit of its own
async def ask_with_backup(primary, backup, prompt, patience, seconds):
    async with asyncio.timeout(seconds):
        return (await primary.with_fallbacks([backup]).ainvoke(prompt)).content


# %% wrong: limits the primary's silence | fails: patience | says: not only silence
async def ask_with_backup(primary, backup, prompt, patience, seconds):
    chain = primary.bind(timeout=patience).with_fallbacks([backup])
    return (await asyncio.wait_for(chain.ainvoke(prompt), seconds)).content


# %% wrong: starts the deadline again for the backup | fails: deadline | says: from the start
async def ask_with_backup(primary, backup, prompt, patience, seconds):
    try:
        return (await asyncio.wait_for(primary.ainvoke(prompt), patience)).content
    except (TimeoutError, ModelAPIError, ModelConnectionError):
        return (await asyncio.wait_for(backup.ainvoke(prompt), seconds)).content


# %% wrong: gives the backup a fixed share | fails: errors | says: all the time that is left
async def ask_with_backup(primary, backup, prompt, patience, seconds):
    try:
        return (await asyncio.wait_for(primary.ainvoke(prompt), patience)).content
    except (TimeoutError, ModelAPIError, ModelConnectionError):
        return (await asyncio.wait_for(backup.ainvoke(prompt), seconds - patience)).content


# %% wrong: falls back on everything | fails: errors | says: only on the named | seeds: 8
async def ask_with_backup(primary, backup, prompt, patience, seconds):
    async with asyncio.timeout(seconds):
        try:
            return (await asyncio.wait_for(primary.ainvoke(prompt), patience)).content
        except Exception:
            return (await backup.ainvoke(prompt)).content


# %% wrong: hard-codes the visible case | fails: patience | says: all of `patience`
async def ask_with_backup(primary, backup, prompt, patience, seconds):
    try:
        return (await asyncio.wait_for(primary.ainvoke(prompt), 4)).content
    except TimeoutError:
        return (await backup.ainvoke(prompt)).content


# %% right: from the classroom edition alone | seeds: 5
from langchain_core.runnables import RunnableLambda


async def ask_with_backup(primary, backup, prompt, patience, seconds):
    async def first(text):
        return await asyncio.wait_for(primary.ainvoke(text), patience)

    chain = RunnableLambda(first).with_fallbacks(
        [backup], exceptions_to_handle=(TimeoutError, ModelAPIError, ModelConnectionError)
    )
    return (await asyncio.wait_for(chain.ainvoke(prompt), seconds)).text


# %% wrong: pauses before the backup | fails: errors | says: Do not wait before | seeds: 5
async def ask_with_backup(primary, backup, prompt, patience, seconds):
    async with asyncio.timeout(seconds):
        try:
            return (await asyncio.wait_for(primary.ainvoke(prompt), patience)).content
        except TimeoutError:
            pass
        except (ModelAPIError, ModelConnectionError):
            await asyncio.sleep(0.5)
        return (await backup.ainvoke(prompt)).content
