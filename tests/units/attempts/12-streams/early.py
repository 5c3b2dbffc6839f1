# %% right: keeps a flag
def stream_with_retry(screen, model, prompt, attempts):
    started = False
    for left in reversed(range(attempts)):
        try:
            for chunk in model.stream(prompt):
                if chunk.text:
                    started = True
                screen.write(chunk.text)
            return
        except TRANSIENT:
            if started or not left:
                raise
            time.sleep(2)


# %% right: with_retry around reading the first text
from langchain_core.runnables import RunnableLambda


def stream_with_retry(screen, model, prompt, attempts):
    def begin(prompt):
        pieces = (chunk.content for chunk in model.stream(prompt) if chunk.content)
        return next(pieces, ""), pieces

    first, rest = (
        RunnableLambda(begin)
        .with_retry(retry_if_exception_type=TRANSIENT, stop_after_attempt=attempts)
        .invoke(prompt)
    )
    screen.write(first)
    for piece in rest:
        screen.write(piece)


# %% wrong: trusts with_retry | fails: recovers | says: misses them
def stream_with_retry(screen, model, prompt, attempts):
    for chunk in model.with_retry(stop_after_attempt=attempts).stream(prompt):
        screen.write(chunk.text)


# %% wrong: collects the reply first | fails: recovers | says: as it arrives
def stream_with_retry(screen, model, prompt, attempts):
    started = False
    for left in reversed(range(attempts)):
        try:
            for chunk in list(model.stream(prompt)):
                if chunk.text:
                    started = True
                screen.write(chunk.text)
            return
        except TRANSIENT:
            if started or not left:
                raise
            time.sleep(2)


# %% wrong: takes an empty chunk for text | fails: no-text-yet | says: empty chunk
def stream_with_retry(screen, model, prompt, attempts):
    started = False
    for left in reversed(range(attempts)):
        try:
            for chunk in model.stream(prompt):
                if chunk is not None:
                    started = True
                screen.write(chunk.text)
            return
        except TRANSIENT:
            if started or not left:
                raise
            time.sleep(2)


# %% wrong: hard-codes the attempts | fails: no-text-yet | says: Requests: 3
def stream_with_retry(screen, model, prompt, attempts):
    started = False
    for left in reversed(range(3)):
        try:
            for chunk in model.stream(prompt):
                if chunk.text:
                    started = True
                screen.write(chunk.text)
            return
        except TRANSIENT:
            if started or not left:
                raise
            time.sleep(2)


# %% wrong: does not wait | fails: no-text-yet | says: Wait before
def stream_with_retry(screen, model, prompt, attempts):
    started = False
    for left in reversed(range(attempts)):
        try:
            for chunk in model.stream(prompt):
                if chunk.text:
                    started = True
                screen.write(chunk.text)
            return
        except TRANSIENT:
            if started or not left:
                raise
            time.sleep(0)


# %% wrong: retries after text | fails: no-retry | says: would repeat it
def stream_with_retry(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        try:
            for chunk in model.stream(prompt):
                screen.write(chunk.text)
            return
        except TRANSIENT:
            if not left:
                raise
            time.sleep(2)


# %% wrong: catches everything | fails: no-retry | says: only the errors
def stream_with_retry(screen, model, prompt, attempts):
    started = False
    for left in reversed(range(attempts)):
        try:
            for chunk in model.stream(prompt):
                if chunk.text:
                    started = True
                screen.write(chunk.text)
            return
        except Exception:
            if started or not left:
                raise
            time.sleep(2)


# %% wrong: hides the break | fails: no-retry | says: must learn
def stream_with_retry(screen, model, prompt, attempts):
    started = False
    for left in reversed(range(attempts)):
        try:
            for chunk in model.stream(prompt):
                if chunk.text:
                    started = True
                screen.write(chunk.text)
            return
        except TRANSIENT:
            if started or not left:
                return
            time.sleep(2)


# %% right: from the classroom edition alone
def stream_with_retry(screen, model, prompt, attempts):
    for attempt in range(attempts):
        try:
            for chunk in model.stream(prompt):
                screen.write(chunk.text)
            return
        except TRANSIENT:
            if screen.text or attempt == attempts - 1:
                raise
            time.sleep(1)
