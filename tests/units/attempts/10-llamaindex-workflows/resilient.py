# %% right: a loop in one step, with threads | seeds: 6
def build_support(retriever, primary, backup, patience, deadline):
    class Looping(Support):
        @step
        async def write(self, ev: Found) -> StopEvent:
            for pause in (1, 0):
                try:
                    attempt = asyncio.to_thread(primary.complete, ev.prompt)
                    return StopEvent(result=(await asyncio.wait_for(attempt, patience)).text)
                except (TimeoutError, *UNAVAILABLE):
                    await asyncio.sleep(pause)
            return StopEvent(result=(await backup.acomplete(ev.prompt)).text)

    return Looping(retriever, primary, timeout=deadline)


# %% right: a handler for every step that routes to a backup step | seeds: 6
class Escalated(Event):
    prompt: str


def build_support(retriever, primary, backup, patience, deadline):
    worth_it = retry_if_exception_type(UNAVAILABLE) | retry_if_exception_type(TimeoutError)

    class Routed(Support):
        @step(retry_policy=retry_policy(worth_it, wait_fixed(1), stop_after_attempt(2)))
        async def write(self, ev: Found) -> StopEvent:
            return StopEvent(str(await asyncio.wait_for(primary.acomplete(ev.prompt), patience)))

        @catch_error
        async def route(self, ev: StepFailedEvent) -> Escalated:
            if ev.step_name == "write" and worth_it(ev.exception):
                return Escalated(prompt=ev.input_event.prompt)
            raise ev.exception

        @step
        async def escalate(self, ev: Escalated) -> StopEvent:
            return StopEvent(str(await backup.acomplete(ev.prompt)))

    return Routed(retriever, primary, timeout=deadline)


# %% wrong: relies on the run's timeout | fails: falls-back | says: before the run
def build_support(retriever, primary, backup, patience, deadline):
    errors = (*UNAVAILABLE, TimeoutError)
    policy = retry_policy(retry_if_exception_type(errors), wait_fixed(1), stop_after_attempt(2))

    class Resilient(Support):
        @step(retry_policy=policy)
        async def write(self, ev: Found) -> StopEvent:
            reply = await primary.acomplete(ev.prompt)
            return StopEvent(result=reply.text)

        @catch_error(for_steps=["write"])
        async def recover(self, ev: StepFailedEvent) -> StopEvent:
            if not isinstance(ev.exception, errors):
                raise ev.exception
            return StopEvent(result=(await backup.acomplete(ev.input_event.prompt)).text)

    return Resilient(retriever, primary, timeout=deadline)


# %% wrong: bounds only silence | fails: attempts | says: only silence | seeds: 4
def build_support(retriever, primary, backup, patience, deadline):
    errors = (*UNAVAILABLE, TimeoutError)
    policy = retry_policy(retry_if_exception_type(errors), wait_fixed(1), stop_after_attempt(2))

    class Resilient(Support):
        @step(retry_policy=policy)
        async def write(self, ev: Found) -> StopEvent:
            reply = await primary.acomplete(ev.prompt, timeout=patience)
            return StopEvent(result=reply.text)

        @catch_error(for_steps=["write"])
        async def recover(self, ev: StepFailedEvent) -> StopEvent:
            if not isinstance(ev.exception, errors):
                raise ev.exception
            return StopEvent(result=(await backup.acomplete(ev.input_event.prompt)).text)

    return Resilient(retriever, primary, timeout=deadline)


# %% wrong: does not retry a TimeoutError | fails: falls-back | says: retried too
def build_support(retriever, primary, backup, patience, deadline):
    errors = (*UNAVAILABLE, TimeoutError)
    policy = retry_policy(
        retry_if_exception_type(UNAVAILABLE), wait_fixed(1), stop_after_attempt(2)
    )

    class Resilient(Support):
        @step(retry_policy=policy)
        async def write(self, ev: Found) -> StopEvent:
            reply = await asyncio.wait_for(primary.acomplete(ev.prompt), patience)
            return StopEvent(result=reply.text)

        @catch_error(for_steps=["write"])
        async def recover(self, ev: StepFailedEvent) -> StopEvent:
            if not isinstance(ev.exception, errors):
                raise ev.exception
            return StopEvent(result=(await backup.acomplete(ev.input_event.prompt)).text)

    return Resilient(retriever, primary, timeout=deadline)


# %% wrong: hard-codes the visible patience | fails: attempts | says: Allow an attempt
def build_support(retriever, primary, backup, patience, deadline):
    errors = (*UNAVAILABLE, TimeoutError)
    policy = retry_policy(retry_if_exception_type(errors), wait_fixed(1), stop_after_attempt(2))

    class Resilient(Support):
        @step(retry_policy=policy)
        async def write(self, ev: Found) -> StopEvent:
            reply = await asyncio.wait_for(primary.acomplete(ev.prompt), 5)
            return StopEvent(result=reply.text)

        @catch_error(for_steps=["write"])
        async def recover(self, ev: StepFailedEvent) -> StopEvent:
            if not isinstance(ev.exception, errors):
                raise ev.exception
            return StopEvent(result=(await backup.acomplete(ev.input_event.prompt)).text)

    return Resilient(retriever, primary, timeout=deadline)


# %% wrong: falls back on any error | fails: errors | says: kind of error | seeds: 4
def build_support(retriever, primary, backup, patience, deadline):
    errors = (*UNAVAILABLE, TimeoutError)
    policy = retry_policy(retry_if_exception_type(errors), wait_fixed(1), stop_after_attempt(2))

    class Resilient(Support):
        @step(retry_policy=policy)
        async def write(self, ev: Found) -> StopEvent:
            reply = await asyncio.wait_for(primary.acomplete(ev.prompt), patience)
            return StopEvent(result=reply.text)

        @catch_error(for_steps=["write"])
        async def recover(self, ev: StepFailedEvent) -> StopEvent:
            return StopEvent(result=(await backup.acomplete(ev.input_event.prompt)).text)

    return Resilient(retriever, primary, timeout=deadline)


# %% wrong: blocks on the backup | fails: deadline | says: block the loop | seeds: 4
def build_support(retriever, primary, backup, patience, deadline):
    errors = (*UNAVAILABLE, TimeoutError)
    policy = retry_policy(retry_if_exception_type(errors), wait_fixed(1), stop_after_attempt(2))

    class Resilient(Support):
        @step(retry_policy=policy)
        async def write(self, ev: Found) -> StopEvent:
            reply = await asyncio.wait_for(primary.acomplete(ev.prompt), patience)
            return StopEvent(result=reply.text)

        @catch_error(for_steps=["write"])
        async def recover(self, ev: StepFailedEvent) -> StopEvent:
            if not isinstance(ev.exception, errors):
                raise ev.exception
            return StopEvent(result=backup.complete(ev.input_event.prompt).text)

    return Resilient(retriever, primary, timeout=deadline)


# %% right: from the classroom edition alone | seeds: 4
def build_support(retriever, primary, backup, patience, deadline):
    from llama_index.core.llms import ChatMessage

    class One(Workflow):
        @step
        async def everything(self, ev: StartEvent) -> StopEvent:
            nodes = await asyncio.to_thread(retriever.retrieve, ev.question)
            messages = [
                ChatMessage(role="system", content=" ".join(n.text for n in nodes)),
                ChatMessage(role="user", content=ev.question),
            ]
            for attempt in range(2):
                if attempt:
                    await asyncio.sleep(1)
                try:
                    reply = await asyncio.wait_for(primary.achat(messages), patience)
                    break
                except (asyncio.TimeoutError, *UNAVAILABLE):
                    pass
            else:
                reply = await backup.achat(messages)
            return StopEvent(result=reply.message.content)

    return One(timeout=deadline)


# %% wrong: adds jitter | fails: attempts | says: 1 second | seeds: 4
from workflows.retry_policy import wait_random


def build_support(retriever, primary, backup, patience, deadline):
    errors = (*UNAVAILABLE, TimeoutError)

    class Resilient(Support):
        @step(
            retry_policy=retry_policy(
                retry=retry_if_exception_type(errors),
                stop=stop_after_attempt(2),
                wait=wait_random(0.9, 1.1),
            )
        )
        async def write(self, ev: Found) -> StopEvent:
            async with asyncio.timeout(patience):
                reply = await self.llm.acomplete(ev.prompt)
            return StopEvent(result=reply.text)

        @catch_error(for_steps=["write"])
        async def fall_back(self, ev: StepFailedEvent) -> StopEvent:
            if not isinstance(ev.exception, errors):
                raise ev.exception
            reply = await backup.acomplete(ev.input_event.prompt)
            return StopEvent(result=reply.text)

    return Resilient(retriever, primary, timeout=deadline)


# %% wrong: misses a rate limit | fails: attempts | says: fail | seeds: 6
def build_support(retriever, primary, backup, patience, deadline):
    errors = (APIConnectionError, InternalServerError, TimeoutError)

    class Resilient(Support):
        @step(
            retry_policy=retry_policy(
                retry=retry_if_exception_type(errors),
                stop=stop_after_attempt(2),
                wait=wait_fixed(1),
            )
        )
        async def write(self, ev: Found) -> StopEvent:
            async with asyncio.timeout(patience):
                reply = await self.llm.acomplete(ev.prompt)
            return StopEvent(result=reply.text)

        @catch_error(for_steps=["write"])
        async def fall_back(self, ev: StepFailedEvent) -> StopEvent:
            if not isinstance(ev.exception, errors):
                raise ev.exception
            reply = await backup.acomplete(ev.input_event.prompt)
            return StopEvent(result=reply.text)

    return Resilient(retriever, primary, timeout=deadline)


# %% wrong: the handler covers the search too | fails: errors | says: input_event | seeds: 2
def build_support(retriever, primary, backup, patience, deadline):
    errors = (*UNAVAILABLE, TimeoutError)

    class Resilient(Support):
        @step(
            retry_policy=retry_policy(
                retry=retry_if_exception_type(errors),
                stop=stop_after_attempt(2),
                wait=wait_fixed(1),
            )
        )
        async def write(self, ev: Found) -> StopEvent:
            async with asyncio.timeout(patience):
                reply = await self.llm.acomplete(ev.prompt)
            return StopEvent(result=reply.text)

        @catch_error
        async def fall_back(self, ev: StepFailedEvent) -> StopEvent:
            if not isinstance(ev.exception, errors):
                raise ev.exception
            reply = await backup.acomplete(ev.input_event.prompt)
            return StopEvent(result=reply.text)

    return Resilient(retriever, primary, timeout=deadline)


# %% wrong: blocks on the search | fails: deadline | says: block the loop | seeds: 2
def build_support(retriever, primary, backup, patience, deadline):
    from llama_index.core.llms import ChatMessage

    class One(Workflow):
        @step
        async def everything(self, ev: StartEvent) -> StopEvent:
            nodes = retriever.retrieve(ev.question)
            messages = [
                ChatMessage(role="system", content=" ".join(n.text for n in nodes)),
                ChatMessage(role="user", content=ev.question),
            ]
            for attempt in range(2):
                if attempt:
                    await asyncio.sleep(1)
                try:
                    reply = await asyncio.wait_for(primary.achat(messages), patience)
                    break
                except (asyncio.TimeoutError, *UNAVAILABLE):
                    pass
            else:
                reply = await backup.achat(messages)
            return StopEvent(result=reply.message.content)

    return One(timeout=deadline)
