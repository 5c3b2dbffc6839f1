# %% right: three cases spelt out
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        new = ""
        try:
            for chunk in model.stream(prompt):
                new += chunk.text
                if new.startswith(screen.text):
                    screen.write(new.removeprefix(screen.text))
                elif not screen.text.startswith(new):
                    screen.clear()
                    screen.write(new)
            if new != screen.text:
                screen.clear()
                screen.write(new)
            return
        except TRANSIENT:
            if not left:
                raise
            time.sleep(1)


# %% right: a character at a time, under with_retry
from langchain_core.runnables import RunnableLambda


def stream_with_restart(screen, model, prompt, attempts):
    def keep(count):
        kept = screen.text[:count]
        screen.clear()
        screen.write(kept)

    def attempt(prompt):
        place = 0
        for chunk in model.stream(prompt):
            for letter in chunk.text:
                if place < len(screen.text) and screen.text[place] != letter:
                    keep(place)
                if place == len(screen.text):
                    screen.write(letter)
                place += 1
        if place < len(screen.text):
            keep(place)

    RunnableLambda(attempt).with_retry(
        retry_if_exception_type=TRANSIENT, stop_after_attempt=attempts
    ).invoke(prompt)


# %% wrong: clears every time | fails: same-reply | says: never be cleared
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        new = ""
        try:
            for chunk in model.stream(prompt):
                new += chunk.text
                if new.startswith(screen.text):
                    screen.write(new.removeprefix(screen.text))
                elif not screen.text.startswith(new):
                    screen.clear()
                    screen.write(new)
            if new != screen.text:
                screen.clear()
                screen.write(new)
            return
        except TRANSIENT:
            if not left:
                raise
            screen.clear()
            time.sleep(1)


# %% wrong: collects the reply first | fails: same-reply | says: as it arrives
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        new = ""
        try:
            for chunk in list(model.stream(prompt)) if screen.text else model.stream(prompt):
                new += chunk.text
                if new.startswith(screen.text):
                    screen.write(new.removeprefix(screen.text))
                elif not screen.text.startswith(new):
                    screen.clear()
                    screen.write(new)
            if new != screen.text:
                screen.clear()
                screen.write(new)
            return
        except TRANSIENT:
            if not left:
                raise
            time.sleep(1)


# %% wrong: splices by position | fails: differs | says: Never splice
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        new = ""
        try:
            for chunk in model.stream(prompt):
                new += chunk.text
                if True:
                    screen.write(new[len(screen.text) :])
                elif not screen.text.startswith(new):
                    screen.clear()
                    screen.write(new)
            if False:
                screen.clear()
                screen.write(new)
            return
        except TRANSIENT:
            if not left:
                raise
            time.sleep(1)


# %% wrong: corrects the screen only at the end | fails: differs | says: as soon as
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        new = ""
        try:
            for chunk in model.stream(prompt):
                new += chunk.text
                if new.startswith(screen.text):
                    screen.write(new.removeprefix(screen.text))
                elif False:
                    screen.clear()
                    screen.write(new)
            if new != screen.text:
                screen.clear()
                screen.write(new)
            return
        except TRANSIENT:
            if not left:
                raise
            time.sleep(1)


# %% wrong: forgets a shorter reply | fails: differs | says: caught up
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        new = ""
        try:
            for chunk in model.stream(prompt):
                new += chunk.text
                if new.startswith(screen.text):
                    screen.write(new.removeprefix(screen.text))
                elif not screen.text.startswith(new):
                    screen.clear()
                    screen.write(new)
            return
        except TRANSIENT:
            if not left:
                raise
            time.sleep(1)


# %% wrong: writes whole chunks | fails: many-breaks | says: not chunks
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        new = ""
        try:
            for chunk in model.stream(prompt):
                new += chunk.text
                if new.startswith(screen.text) and new != screen.text:
                    screen.write(chunk.text)
                elif not screen.text.startswith(new):
                    screen.clear()
                    screen.write(new)
            if new != screen.text:
                screen.clear()
                screen.write(new)
            return
        except TRANSIENT:
            if not left:
                raise
            time.sleep(1)


# %% wrong: hard-codes the attempts | fails: gives-up | says: is the total
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(3)):
        new = ""
        try:
            for chunk in model.stream(prompt):
                new += chunk.text
                if new.startswith(screen.text):
                    screen.write(new.removeprefix(screen.text))
                elif not screen.text.startswith(new):
                    screen.clear()
                    screen.write(new)
            if new != screen.text:
                screen.clear()
                screen.write(new)
            return
        except TRANSIENT:
            if not left:
                raise
            time.sleep(1)


# %% wrong: catches everything | fails: gives-up | says: only after
def stream_with_restart(screen, model, prompt, attempts):
    for left in reversed(range(attempts)):
        new = ""
        try:
            for chunk in model.stream(prompt):
                new += chunk.text
                if new.startswith(screen.text):
                    screen.write(new.removeprefix(screen.text))
                elif not screen.text.startswith(new):
                    screen.clear()
                    screen.write(new)
            if new != screen.text:
                screen.clear()
                screen.write(new)
            return
        except Exception:
            if not left:
                raise
            time.sleep(1)


# %% right: from the classroom edition alone
def stream_with_restart(screen, model, prompt, attempts):
    def cut_to(length):
        kept = screen.text[:length]
        if kept != screen.text:
            screen.clear()
            screen.write(kept)

    place = 0
    try:
        for chunk in model.stream(prompt):
            for letter in chunk.text:
                if screen.text[place : place + 1] != letter:
                    cut_to(place)
                    screen.write(letter)
                place += 1
    except TRANSIENT:
        if attempts == 1:
            raise
        time.sleep(2)
        return stream_with_restart(screen, model, prompt, attempts - 1)
    cut_to(place)


# %% wrong: compares with the longest reply so far | fails: differs | says: on the screen now
def stream_with_restart(screen, model, prompt, attempts):
    longest = ""
    for attempt in range(attempts):
        text, differed = "", False
        try:
            for chunk in model.stream(prompt):
                text += chunk.text
                if not (differed or longest.startswith(text) or text.startswith(longest)):
                    differed = True
                    screen.clear()
                screen.write(text[len(screen.text) :])
        except TRANSIENT:
            if attempt == attempts - 1:
                raise
            longest = max(longest, text, key=len)
            time.sleep(1)
        else:
            if screen.text != text:
                screen.clear()
                screen.write(text)
            return


# %% wrong: clears the screen on other errors | fails: gives-up | says: Leave the screen
def stream_with_restart(screen, model, prompt, attempts):
    for attempt in range(attempts):
        text = ""
        try:
            for chunk in model.stream(prompt):
                text += chunk.text
                if screen.text.startswith(text):
                    continue
                if not text.startswith(screen.text):
                    screen.clear()
                screen.write(text[len(screen.text) :])
        except TRANSIENT:
            if attempt == attempts - 1:
                raise
            time.sleep(1)
        except Exception:
            screen.clear()
            raise
        else:
            if screen.text != text:
                screen.clear()
                screen.write(text)
            return
