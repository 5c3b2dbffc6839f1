# %% right: one plain step, which gets a thread
def build_order_desk(look_up, llm, deadline):
    class Desk(Workflow):
        @step
        def answer(self, ev: StartEvent) -> StopEvent:
            return StopEvent(result=str(llm.complete(f"{ev.question} {look_up(ev.question)}")))

    return Desk(timeout=deadline)


# %% right: an executor, a chat and a class of its own
from llama_index.core.llms import ChatMessage


class Desk(Workflow):
    @step
    async def answer(self, ev: StartEvent) -> StopEvent:
        state = await asyncio.get_running_loop().run_in_executor(None, self.look_up, ev.question)
        messages = [ChatMessage(role="system", content=state), ChatMessage(content=ev.question)]
        return StopEvent((await self.llm.achat(messages)).message.content)


def build_order_desk(look_up, llm, deadline):
    desk = Desk(deadline)
    desk.look_up, desk.llm = look_up, llm
    return desk


# %% wrong: blocks on the look-up | fails: slow-look-up | says: block
def build_order_desk(look_up, llm, deadline):
    class Desk(Workflow):
        @step
        async def answer(self, ev: StartEvent) -> StopEvent:
            state = look_up(ev.question)
            reply = await llm.acomplete(f"{state} {ev.question}")
            return StopEvent(result=reply.text)

    return Desk(timeout=deadline)


# %% wrong: blocks on the model | fails: either-call | says: neither call | seeds: 4
def build_order_desk(look_up, llm, deadline):
    class Desk(Workflow):
        @step
        async def answer(self, ev: StartEvent) -> StopEvent:
            state = await asyncio.to_thread(look_up, ev.question)
            reply = llm.complete(f"{state} {ev.question}")
            return StopEvent(result=reply.text)

    return Desk(timeout=deadline)


# %% wrong: hard-codes the visible deadline | fails: either-call | says: Use `deadline`
def build_order_desk(look_up, llm, deadline):
    class Desk(Workflow):
        @step
        async def answer(self, ev: StartEvent) -> StopEvent:
            state = await asyncio.to_thread(look_up, ev.question)
            reply = await llm.acomplete(f"{state} {ev.question}")
            return StopEvent(result=reply.text)

    return Desk(timeout=10)


# %% wrong: keeps the default timeout | fails: in-time | says: only time limit
def build_order_desk(look_up, llm, deadline):
    class Desk(Workflow):
        @step
        async def answer(self, ev: StartEvent) -> StopEvent:
            state = await asyncio.to_thread(look_up, ev.question)
            reply = await llm.acomplete(f"{state} {ev.question}")
            return StopEvent(result=reply.text)

    return Desk()


# %% wrong: leaves the order out of the prompt | fails: in-time | says: Put both
def build_order_desk(look_up, llm, deadline):
    class Desk(Workflow):
        @step
        async def answer(self, ev: StartEvent) -> StopEvent:
            await asyncio.to_thread(look_up, ev.question)
            reply = await llm.acomplete(ev.question)
            return StopEvent(result=reply.text)

    return Desk(timeout=deadline)


# %% wrong: retries | fails: in-time | says: Retry nothing | seeds: 4
def build_order_desk(look_up, llm, deadline):
    class Desk(Workflow):
        @step(retry_policy=retry_policy())
        async def answer(self, ev: StartEvent) -> StopEvent:
            state = await asyncio.to_thread(look_up, ev.question)
            reply = await llm.acomplete(f"{state} {ev.question}")
            return StopEvent(result=reply.text)

    return Desk(timeout=deadline)


# %% right: from the classroom edition alone | seeds: 4
def build_order_desk(look_up, llm, deadline):
    class Desk(Workflow):
        @step
        async def find(self, ev: StartEvent) -> Found:
            state = await asyncio.to_thread(look_up, ev.question)
            return Found(prompt=f"{state}\n{ev.question}")

        @step
        async def write(self, ev: Found) -> StopEvent:
            return StopEvent(result=(await llm.acomplete(ev.prompt)).text)

    return Desk(timeout=deadline)
