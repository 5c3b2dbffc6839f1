# %% right: remembers the last error, and logs
import logging


def query_with_fallbacks(question, retriever, llms):
    nodes = retriever.retrieve(question)
    for llm in llms:
        try:
            return get_response_synthesizer(llm=llm, response_mode="tree_summarize").synthesize(
                question, nodes
            )
        except UNAVAILABLE as error:
            logging.getLogger("support").warning("%s failed: %s", llm.model, error)
            last = error
    raise last


# %% right: LangChain's with_fallbacks over prompts of its own
from langchain_core.runnables import RunnableLambda


def query_with_fallbacks(question, retriever, llms):
    nodes, errors = retriever.retrieve(question), []

    def asking(llm):
        return RunnableLambda(lambda prompt: complete(llm, prompt))

    def complete(llm, prompt):
        try:
            return llm.complete(prompt).text
        except Exception as error:
            errors.append(error)
            raise

    first, *rest = map(asking, llms)
    chain = first.with_fallbacks(rest, exceptions_to_handle=UNAVAILABLE)
    try:
        text = chain.invoke("\n".join([*(node.text for node in nodes), question]))
    except UNAVAILABLE:
        raise errors[-1]
    return Response(text, source_nodes=nodes)


# %% wrong: an engine for each model | fails: second-model | says: searches again
def query_with_fallbacks(question, retriever, llms):
    errors = []
    for llm in llms:
        try:
            return RetrieverQueryEngine.from_args(retriever, llm=llm).query(question)
        except UNAVAILABLE as error:
            errors.append(error)
    raise errors[-1]


# %% wrong: catches everything | fails: errors | says: nothing broader
def query_with_fallbacks(question, retriever, llms):
    nodes, errors = retriever.retrieve(question), []
    for llm in llms:
        try:
            return get_response_synthesizer(llm=llm).synthesize(question, nodes)
        except Exception as error:
            errors.append(error)
    raise errors[-1]


# %% wrong: catches only server errors | fails: in-order | says: each of the
def query_with_fallbacks(question, retriever, llms):
    nodes, errors = retriever.retrieve(question), []
    for llm in llms:
        try:
            return get_response_synthesizer(llm=llm).synthesize(question, nodes)
        except InternalServerError as error:
            errors.append(error)
    raise errors[-1]


# %% wrong: raises the first error | fails: errors | says: last one's error
def query_with_fallbacks(question, retriever, llms):
    nodes, errors = retriever.retrieve(question), []
    for llm in llms:
        try:
            return get_response_synthesizer(llm=llm).synthesize(question, nodes)
        except UNAVAILABLE as error:
            errors.append(error)
    raise errors[0]


# %% wrong: swallows the last error | fails: errors | says: last one's error
def query_with_fallbacks(question, retriever, llms):
    nodes, errors = retriever.retrieve(question), []
    for llm in llms:
        try:
            return get_response_synthesizer(llm=llm).synthesize(question, nodes)
        except UNAVAILABLE as error:
            errors.append(error)
    return Response("Sorry.")


# %% wrong: returns only the text | fails: in-order | says: whole `Response`
def query_with_fallbacks(question, retriever, llms):
    nodes, errors = retriever.retrieve(question), []
    for llm in llms:
        try:
            return get_response_synthesizer(llm=llm).synthesize(question, nodes).response
        except UNAVAILABLE as error:
            errors.append(error)
    raise errors[-1]


# %% wrong: hard-codes two models | fails: in-order | says: next LLM
def query_with_fallbacks(question, retriever, llms):
    nodes, errors = retriever.retrieve(question), []
    for llm in llms[:2]:
        try:
            return get_response_synthesizer(llm=llm).synthesize(question, nodes)
        except UNAVAILABLE as error:
            errors.append(error)
    raise errors[-1]


# %% right: from the classroom edition alone | seeds: 4
def query_with_fallbacks(question, retriever, llms):
    nodes = retriever.retrieve(question)
    prompt = "\n\n".join([n.get_content() for n in nodes] + [f"Q: {question}"])

    def go(first, *rest):
        try:
            return Response(first.complete(prompt).text, source_nodes=nodes)
        except Exception as error:
            if rest and isinstance(error, UNAVAILABLE):
                return go(*rest)
            raise

    return go(*llms)


# %% wrong: misses a lost connection | fails: in-order | says: each of the | seeds: 4
def query_with_fallbacks(question, retriever, llms):
    nodes = retriever.retrieve(question)
    last = None
    for llm in llms:
        try:
            return get_response_synthesizer(llm=llm).synthesize(question, nodes)
        except (APITimeoutError, InternalServerError, RateLimitError) as error:
            last = error
    raise last
