# %% right: wait_for on each chunk
async def stream_with_limits(screen, model, prompt, first, gap):
    chunks = model.astream(prompt)
    deadline = time.monotonic() + first
    while True:
        try:
            chunk = await asyncio.wait_for(anext(chunks), deadline - time.monotonic())
        except StopAsyncIteration:
            return
        if chunk.text:
            screen.write(chunk.text)
            deadline = time.monotonic() + gap


# %% right: a reader task and a queue
async def stream_with_limits(screen, model, prompt, first, gap):
    queue = asyncio.Queue()

    async def read():
        try:
            async for chunk in model.astream(prompt):
                if chunk.content:
                    queue.put_nowait(chunk.content)
        finally:
            queue.put_nowait(None)

    reader, limit = asyncio.create_task(read()), first
    try:
        while piece := await asyncio.wait_for(queue.get(), limit):
            screen.write(piece)
            limit = gap
        await reader
    finally:
        reader.cancel()


# %% wrong: looks at the clock in the loop | fails: gives-up | says: Interrupt the wait
async def stream_with_limits(screen, model, prompt, first, gap):
    deadline = time.monotonic() + first
    async for chunk in model.astream(prompt):
        if time.monotonic() > deadline:
            raise TimeoutError()
        screen.write(chunk.text)


# %% wrong: limits the total | fails: healthy | says: a new `gap`
async def stream_with_limits(screen, model, prompt, first, gap):
    chunks = model.astream(prompt)
    deadline = time.monotonic() + first
    while True:
        try:
            chunk = await asyncio.wait_for(anext(chunks), deadline - time.monotonic())
        except StopAsyncIteration:
            return
        if chunk.text:
            screen.write(chunk.text)


# %% wrong: uses gap from the start | fails: healthy | says: Allow `first`
async def stream_with_limits(screen, model, prompt, first, gap):
    chunks = model.astream(prompt)
    deadline = time.monotonic() + gap
    while True:
        try:
            chunk = await asyncio.wait_for(anext(chunks), deadline - time.monotonic())
        except StopAsyncIteration:
            return
        if chunk.text:
            screen.write(chunk.text)
            deadline = time.monotonic() + gap


# %% wrong: takes an empty chunk for text | fails: when | says: moves neither
async def stream_with_limits(screen, model, prompt, first, gap):
    chunks = model.astream(prompt)
    deadline = time.monotonic() + first
    while True:
        try:
            chunk = await asyncio.wait_for(anext(chunks), deadline - time.monotonic())
        except StopAsyncIteration:
            return
        if chunk is not None:
            screen.write(chunk.text)
            deadline = time.monotonic() + gap


# %% wrong: hard-codes the limits | fails: when | says: Seconds
async def stream_with_limits(screen, model, prompt, first, gap):
    chunks = model.astream(prompt)
    deadline = time.monotonic() + 10
    while True:
        try:
            chunk = await asyncio.wait_for(anext(chunks), deadline - time.monotonic())
        except StopAsyncIteration:
            return
        if chunk.text:
            screen.write(chunk.text)
            deadline = time.monotonic() + 3


# %% wrong: leaves the read running | fails: when | says: Cancel the read
async def stream_with_limits(screen, model, prompt, first, gap):
    chunks = model.astream(prompt)
    deadline = time.monotonic() + first
    while True:
        try:
            read = asyncio.ensure_future(anext(chunks))
            read.add_done_callback(lambda read: read.cancelled() or read.exception())
            chunk = await asyncio.wait_for(asyncio.shield(read), deadline - time.monotonic())
        except StopAsyncIteration:
            return
        if chunk.text:
            screen.write(chunk.text)
            deadline = time.monotonic() + gap


# %% wrong: hides a broken stream | fails: errors | says: not a finished one
async def stream_with_limits(screen, model, prompt, first, gap):
    chunks = model.astream(prompt)
    deadline = time.monotonic() + first
    while True:
        try:
            chunk = await asyncio.wait_for(anext(chunks), deadline - time.monotonic())
        except (StopAsyncIteration, ModelConnectionError):
            return
        if chunk.text:
            screen.write(chunk.text)
            deadline = time.monotonic() + gap


# %% right: from the classroom edition alone
async def stream_with_limits(screen, model, prompt, first, gap):
    pieces = (chunk.text async for chunk in model.astream(prompt) if chunk.text)
    limit = first
    while piece := await asyncio.wait_for(anext(pieces, None), limit):
        screen.write(piece)
        limit = gap


# %% wrong: retries a server error | fails: errors | says: one request
async def stream_with_limits(screen, model, prompt, first, gap):
    try:
        async with asyncio.timeout(first) as deadline:
            async for chunk in model.astream(prompt):
                if chunk.text:
                    screen.write(chunk.text)
                    deadline.reschedule(asyncio.get_running_loop().time() + gap)
    except ModelAPIError:
        await stream_with_limits(screen, model, prompt, first, gap)
