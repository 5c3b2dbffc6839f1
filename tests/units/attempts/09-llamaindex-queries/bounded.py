# %% right: builds the synthesizer itself
def build_engine(retriever, budget):
    llm = OpenAI("gpt-4o-mini", temperature=0, timeout=budget / 2 - 0.5, max_retries=1)
    return RetrieverQueryEngine(retriever, get_response_synthesizer(llm=llm))


# %% right: owns the retry, with tenacity
import tenacity


def build_engine(retriever, budget):
    class Twice(OpenAI):
        @tenacity.retry(
            stop=tenacity.stop_after_attempt(2), wait=tenacity.wait_fixed(1), reraise=True
        )
        def chat(self, messages, **kwargs):
            return super().chat(messages, **kwargs)

    llm = Twice(model="gpt-4o-mini", max_retries=0, timeout=(budget - 1) / 2)
    return RetrieverQueryEngine.from_args(retriever, llm=llm)


# %% wrong: takes max_retries for attempts | fails: two-requests | says: they multiply
def build_engine(retriever, budget):
    llm = OpenAI(model="gpt-4o-mini", max_retries=2, timeout=(budget - 1) / 2)
    return RetrieverQueryEngine.from_args(retriever, llm=llm)


# %% wrong: takes timeout for the total | fails: budget | says: half of the rest
def build_engine(retriever, budget):
    llm = OpenAI(model="gpt-4o-mini", max_retries=1, timeout=budget)
    return RetrieverQueryEngine.from_args(retriever, llm=llm)


# %% wrong: hard-codes the visible timeout | fails: budget | says: half of the rest
def build_engine(retriever, budget):
    llm = OpenAI(model="gpt-4o-mini", max_retries=1, timeout=10)
    return RetrieverQueryEngine.from_args(retriever, llm=llm)


# %% wrong: does not pass the LLM on | fails: recovers | says: given your LLM
def build_engine(retriever, budget):
    OpenAI(model="gpt-4o-mini", max_retries=1, timeout=(budget - 1) / 2)
    return RetrieverQueryEngine.from_args(retriever)


# %% wrong: leaves the model at its default | fails: two-requests | says: Name the model
def build_engine(retriever, budget):
    llm = OpenAI(max_retries=1, timeout=(budget - 1) / 2)
    return RetrieverQueryEngine.from_args(retriever, llm=llm)


# %% wrong: uses a retriever of its own | fails: two-requests | says: passed in
def build_engine(retriever, budget):
    llm = OpenAI(model="gpt-4o-mini", max_retries=1, timeout=(budget - 1) / 2)
    return RetrieverQueryEngine.from_args(handbook_retriever(), llm=llm)


# %% right: from the classroom edition alone | seeds: 4
def build_engine(retriever, budget):
    class Twice(OpenAI):
        def chat(self, messages, **kwargs):
            try:
                return super().chat(messages, **kwargs)
            except (APIConnectionError, InternalServerError):
                time.sleep(1)
                return super().chat(messages, **kwargs)

    llm = Twice(model="gpt-4o-mini", max_retries=0, timeout=budget / 2 - 0.5)
    return RetrieverQueryEngine(retriever, get_response_synthesizer(llm=llm))
