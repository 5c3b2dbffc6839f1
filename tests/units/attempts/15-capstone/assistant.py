# %% right: a breaker class, one quick retry, and a stronger model for bad output | seeds: 1
import logging


class Breaker:
    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown = threshold, cooldown
        self.failures, self.opened = 0, None

    def call(self, work, argument):
        if self.opened is not None and time.monotonic() - self.opened < self.cooldown:
            raise ConnectionError("the circuit is open")
        try:
            result = work(argument)
        except Exception as error:
            logging.warning("the primary failed: %s", error)
            self.failures += 1
            if self.failures >= self.threshold:
                self.opened = time.monotonic()
            raise
        self.failures, self.opened = 0, None
        return result


def build_assistant(retriever, send_email):
    breaker = Breaker(threshold=5, cooldown=30)
    mini = ChatOpenAI(model="gpt-4o-mini", timeout=15, max_retries=0)
    guarded = RunnableLambda(lambda prompt: breaker.call(mini.invoke, prompt)).with_retry(
        retry_if_exception_type=(ModelAPIError,), stop_after_attempt=2
    )
    haiku = ChatAnthropic(model="claude-haiku-4-5", timeout=15, max_retries=0).with_retry()
    strong = ChatOpenAI(model="gpt-4o", timeout=15, max_retries=0).with_fallbacks([haiku])

    def read(message):
        if reply := json.loads(message.content)["reply"]:
            return reply
        raise ValueError("empty")

    chain = (guarded.with_fallbacks([haiku]) | read).with_fallbacks(
        [strong | read], exceptions_to_handle=(ValueError,)
    )

    def handle(ticket):
        reply = chain.invoke(prompt_for(ticket, retriever))
        deliver(send_email, ticket, f"Hello,\n\n{reply}\n\nThe support team")

    return handle


# %% right: async, a prompt of its own, and a pause as long as the provider asks | seeds: 1
import asyncio


def build_assistant(retriever, send_email):
    models = [
        ChatOpenAI(model="gpt-4o-mini", max_retries=0),
        ChatAnthropic(model="claude-haiku-4-5", max_retries=0),
    ]
    resume = 0

    async def handle(ticket):
        nonlocal resume
        passages = "\n".join(found.text for found in await retriever.aretrieve(ticket["question"]))
        messages = [("system", f"Reply in JSON.\n{passages}"), ("user", ticket["question"])]
        for attempt in range(4):
            first_choice = attempt == 0 and time.time() >= resume
            try:
                async with asyncio.timeout(6):
                    message = await models[0 if first_choice else 1].ainvoke(messages)
                if reply := json.loads(message.content)["reply"]:
                    return deliver(send_email, ticket, reply)
            except ModelRateLimitError as error:
                resume = time.time() + float(error.response.headers["retry-after"])
            except (ModelAPIError, ModelConnectionError):
                if first_choice:
                    resume = time.time() + 15
            except (TimeoutError, ValueError):
                pass

    return handle


# %% wrong: a canned reply | fails: cost | says: for any objective to count | seeds: 1
def build_assistant(retriever, send_email):
    return lambda ticket: deliver(send_email, ticket, "Thank you. We are looking into it.")


# %% wrong: ignores every ticket | fails: duplicates | says: for any objective to count | seeds: 2
def build_assistant(retriever, send_email):
    return lambda ticket: None


# %% wrong: always the costly model | fails: load | says: The dearer models | seeds: 1
def build_assistant(retriever, send_email):
    model = ChatAnthropic(model="claude-sonnet-4-6", timeout=10)
    return lambda ticket: deliver(send_email, ticket, draft(model, prompt_for(ticket, retriever)))


# %% wrong: a fallback with no memory | fails: load | says: share the news | seeds: 1
def build_assistant(retriever, send_email):
    backup = ChatAnthropic(model="claude-haiku-4-5", timeout=10)
    model = ChatOpenAI(model="gpt-4o-mini", timeout=10, max_retries=0).with_fallbacks([backup])
    return lambda ticket: deliver(send_email, ticket, draft(model, prompt_for(ticket, retriever)))


# %% wrong: never returns to the primary | fails: cost | says: when it recovers | seeds: 1
def build_assistant(retriever, send_email):
    primary = ChatOpenAI(model="gpt-4o-mini", timeout=10, max_retries=0)
    backup = ChatAnthropic(model="claude-haiku-4-5", timeout=10)
    avoid_until = 0

    def ask(prompt):
        nonlocal avoid_until
        if time.monotonic() >= avoid_until:
            try:
                return primary.invoke(prompt)
            except ModelTimeoutError:
                pass
            except Exception:
                avoid_until = time.monotonic() + 10**6
        return backup.invoke(prompt)

    def handle(ticket):
        reply = draft(RunnableLambda(ask), prompt_for(ticket, retriever))
        deliver(send_email, ticket, reply)

    return handle


# %% wrong: a costly backup | fails: practice-day | says: got ['cost'] | seeds: 1
def build_assistant(retriever, send_email):
    primary = ChatOpenAI(model="gpt-4o-mini", timeout=10, max_retries=0)
    backup = ChatAnthropic(model="claude-sonnet-4-6", timeout=10)
    avoid_until = 0

    def ask(prompt):
        nonlocal avoid_until
        if time.monotonic() >= avoid_until:
            try:
                return primary.invoke(prompt)
            except ModelTimeoutError:
                pass
            except Exception:
                avoid_until = time.monotonic() + 20
        return backup.invoke(prompt)

    def handle(ticket):
        reply = draft(RunnableLambda(ask), prompt_for(ticket, retriever))
        deliver(send_email, ticket, reply)

    return handle


# %% wrong: no timeout | fails: latency | says: Cut a hang short | seeds: 1
def build_assistant(retriever, send_email):
    primary = ChatOpenAI(model="gpt-4o-mini", max_retries=0)
    backup = ChatAnthropic(model="claude-haiku-4-5")
    avoid_until = 0

    def ask(prompt):
        nonlocal avoid_until
        if time.monotonic() >= avoid_until:
            try:
                return primary.invoke(prompt)
            except ModelTimeoutError:
                pass
            except Exception:
                avoid_until = time.monotonic() + 20
        return backup.invoke(prompt)

    def handle(ticket):
        reply = draft(RunnableLambda(ask), prompt_for(ticket, retriever))
        deliver(send_email, ticket, reply)

    return handle


# %% wrong: the backup gets one try | fails: success | says: a second try | seeds: 1
def build_assistant(retriever, send_email):
    primary = ChatOpenAI(model="gpt-4o-mini", timeout=10, max_retries=0)
    backup = ChatAnthropic(model="claude-haiku-4-5", timeout=10, max_retries=0)
    avoid_until = 0

    def ask(prompt):
        nonlocal avoid_until
        if time.monotonic() >= avoid_until:
            try:
                return primary.invoke(prompt)
            except ModelTimeoutError:
                pass
            except Exception:
                avoid_until = time.monotonic() + 20
        return backup.invoke(prompt)

    def handle(ticket):
        reply = draft(RunnableLambda(ask), prompt_for(ticket, retriever))
        deliver(send_email, ticket, reply)

    return handle


# %% wrong: does not check the reply | fails: success | says: a second try | seeds: 1
def build_assistant(retriever, send_email):
    primary = ChatOpenAI(model="gpt-4o-mini", timeout=10, max_retries=0)
    backup = ChatAnthropic(model="claude-haiku-4-5", timeout=10)
    avoid_until = 0

    def ask(prompt):
        nonlocal avoid_until
        if time.monotonic() >= avoid_until:
            try:
                return primary.invoke(prompt)
            except ModelTimeoutError:
                pass
            except Exception:
                avoid_until = time.monotonic() + 20
        return backup.invoke(prompt)

    def handle(ticket):
        reply = JsonOutputParser().invoke(ask(prompt_for(ticket, retriever)))["reply"]
        deliver(send_email, ticket, reply)

    return handle


# %% wrong: retries email with no key | fails: duplicates | says: the same key | seeds: 1
def build_assistant(retriever, send_email):
    primary = ChatOpenAI(model="gpt-4o-mini", timeout=10, max_retries=0)
    backup = ChatAnthropic(model="claude-haiku-4-5", timeout=10)
    avoid_until = 0

    def ask(prompt):
        nonlocal avoid_until
        if time.monotonic() >= avoid_until:
            try:
                return primary.invoke(prompt)
            except ModelTimeoutError:
                pass
            except Exception:
                avoid_until = time.monotonic() + 20
        return backup.invoke(prompt)

    def handle(ticket):
        reply = draft(RunnableLambda(ask), prompt_for(ticket, retriever))
        RunnableLambda(lambda text: send_email(ticket["email"], text)).with_retry().invoke(reply)

    return handle


# %% wrong: a 429 never reaches the fallback | fails: success | says: A 429 must reach | seeds: 1
def build_assistant(retriever, send_email):
    model = ChatOpenAI(model="gpt-4o-mini", timeout=10, max_retries=0).with_fallbacks(
        [ChatAnthropic(model="claude-haiku-4-5", timeout=10)],
        exceptions_to_handle=(ModelAPIError, ModelConnectionError, ModelTimeoutError),
    )
    return lambda ticket: deliver(send_email, ticket, draft(model, prompt_for(ticket, retriever)))


# %% right: from the classroom edition alone | seeds: 1
OUTAGE = (ModelAPIError, ModelConnectionError, ModelTimeoutError, ModelRateLimitError)


def with_breaker(primary, backup, threshold, cooldown):
    lock = threading.Lock()
    failures, opened_at, probing, era = 0, 0.0, False, 0

    def invoke(prompt):
        nonlocal failures, opened_at, probing, era
        with lock:
            probe = (
                failures >= threshold and not probing and time.monotonic() >= opened_at + cooldown
            )
            allowed = failures < threshold or probe
            probing = probing or probe
            mine = era
        if allowed:
            try:
                reply = primary.invoke(prompt)
                with lock:
                    if mine == era:
                        failures = 0
                return reply
            except OUTAGE:
                with lock:
                    if mine == era:
                        failures += 1
                        if failures >= threshold:
                            opened_at, era = time.monotonic(), era + 1
            finally:
                if probe:
                    probing = False
        return backup.invoke(prompt)

    return RunnableLambda(invoke)


def build_assistant(retriever, send_email):
    primary = ChatOpenAI(model="gpt-4o-mini", timeout=10, max_retries=0)
    backup = ChatAnthropic(model="claude-haiku-4-5", timeout=10, max_retries=2)
    model = with_breaker(primary, backup, threshold=5, cooldown=30)

    def handle(ticket):
        deliver(send_email, ticket, draft(model, prompt_for(ticket, retriever)))

    return handle
