# %% right: a loop in one step, with threads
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


# %% right: a handler for every step that routes to a backup step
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
