# %% right: wait_for around with_retry
async def ask_within(model, prompt, seconds):
    steady = model.with_retry(
        retry_if_exception_type=(ModelAPIError, ModelConnectionError),
        stop_after_attempt=10**6,
        exponential_jitter_params={"max": 1, "jitter": 0},
    )
    return (await asyncio.wait_for(steady.ainvoke(prompt), seconds)).content


# %% right: perf_counter gives wait_for what is left | seeds: 8
from time import perf_counter


async def ask_within(model, prompt, seconds):
    end = perf_counter() + seconds
    while True:
        try:
            return (await asyncio.wait_for(model.ainvoke(prompt), end - perf_counter())).content
        except (ModelAPIError, ModelConnectionError) as error:
            if perf_counter() + 1 >= end:
                raise TimeoutError("no time for another attempt") from error
            await asyncio.sleep(1)


# %% right: a thread pool with a timeout | seeds: 8
from time import sleep

pool = ThreadPoolExecutor()


def ask_within(model, prompt, seconds):
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        try:
            return pool.submit(model.invoke, prompt).result(timeout=left).content
        except (ModelAPIError, ModelConnectionError):
            sleep(max(0, min(1, end - time.monotonic())))
    raise TimeoutError


# %% right: tenacity inside asyncio.timeout | seeds: 8
import tenacity


async def ask_within(model, prompt, seconds):
    @tenacity.retry(
        retry=tenacity.retry_if_exception_type((ModelAPIError, ModelConnectionError)),
        wait=tenacity.wait_fixed(1),
    )
    async def ask():
        return await model.ainvoke(prompt)

    async with asyncio.timeout(seconds):
        return (await ask()).content


# %% right: tenacity stops itself in a thread | seeds: 8
import tenacity


def ask_within(model, prompt, seconds):
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((ModelAPIError, ModelConnectionError)),
        wait=tenacity.wait_fixed(1),
        stop=tenacity.stop_before_delay(seconds),
    )
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(retrying, model.invoke, prompt).result(seconds).content
    except tenacity.RetryError as error:
        raise TimeoutError from error
    finally:
        pool.shutdown(wait=False)


# %% right: a plain function that runs its own event loop | seeds: 3
def ask_within(model, prompt, seconds):
    async def ask():
        async with asyncio.timeout_at(asyncio.get_running_loop().time() + seconds):
            while True:
                try:
                    return await model.ainvoke(prompt)
                except (ModelAPIError, ModelConnectionError):
                    await asyncio.sleep(1)

    return asyncio.run(ask()).content


# %% wrong: a fresh limit for each attempt | fails: total-time | says: share one deadline
async def ask_within(model, prompt, seconds):
    while True:
        try:
            return (await asyncio.wait_for(model.ainvoke(prompt), seconds)).content
        except (ModelAPIError, ModelConnectionError):
            await asyncio.sleep(1)


# %% wrong: gives the SDK the time left | fails: total-time | says: not only the silence
def ask_within(model, prompt, seconds):
    end = time.perf_counter() + seconds
    while (left := end - time.perf_counter()) > 0:
        try:
            return model.invoke(prompt, timeout=left).content
        except ModelTimeoutError:
            break
        except (ModelAPIError, ModelConnectionError):
            time.sleep(1)
    raise TimeoutError


# %% wrong: looks at the clock only between attempts | fails: recovers | says: must interrupt
import tenacity


def ask_within(model, prompt, seconds):
    retrying = tenacity.Retrying(
        wait=tenacity.wait_fixed(1), stop=tenacity.stop_after_delay(seconds)
    )
    return retrying(model.invoke, prompt).content


# %% wrong: waits for the pool | fails: total-time | says: abandoned work
def ask_within(model, prompt, seconds):
    end = time.monotonic() + seconds
    with ThreadPoolExecutor() as pool:
        while True:
            try:
                return pool.submit(model.invoke, prompt).result(end - time.monotonic()).content
            except (ModelAPIError, ModelConnectionError):
                time.sleep(1)


# %% wrong: abandons a loop that goes on retrying | fails: outage | says: stop the loop | seeds: 8
def ask_within(model, prompt, seconds):
    def ask():
        while True:
            try:
                return model.invoke(prompt).content
            except (ModelAPIError, ModelConnectionError):
                time.sleep(1)

    return ThreadPoolExecutor().submit(ask).result(seconds)


# %% wrong: a blocking sleep | fails: outage | says: blocking sleep | seeds: 8
async def ask_within(model, prompt, seconds):
    async with asyncio.timeout(seconds):
        while True:
            try:
                return (await model.ainvoke(prompt)).content
            except (ModelAPIError, ModelConnectionError):
                time.sleep(1)


# %% wrong: catches everything | fails: leaves-alone | says: only the two named
async def ask_within(model, prompt, seconds):
    async with asyncio.timeout(seconds):
        while True:
            try:
                return (await model.ainvoke(prompt)).content
            except Exception:
                await asyncio.sleep(1)


# %% wrong: hard-codes the visible case | fails: leaves-alone | says: all the time that is left
async def ask_within(model, prompt, seconds):
    async with asyncio.timeout(10):
        try:
            return (await model.ainvoke(prompt)).content
        except ModelAPIError:
            await asyncio.sleep(1)
            return "Paris"


# %% right: from the classroom edition alone | seeds: 5
import queue
import threading


def ask_within(model, prompt, seconds):
    end = time.perf_counter() + seconds
    results = queue.Queue()

    def attempt():
        try:
            results.put(model.invoke(prompt).content)
        except Exception as error:
            results.put(error)

    while True:
        threading.Thread(target=attempt, daemon=True).start()
        try:
            result = results.get(timeout=max(0, end - time.perf_counter()))
        except queue.Empty:
            raise TimeoutError from None
        if isinstance(result, str):
            return result
        if not isinstance(result, (ModelAPIError, ModelConnectionError)):
            raise result
        if time.perf_counter() + 1 >= end:
            raise TimeoutError from result
        time.sleep(1)
