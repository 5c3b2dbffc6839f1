# %% right: tenacity for the search, and a prompt of its own
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed


def answer_or_passages(question, retriever, llm, min_score):
    @retry(
        retry=retry_if_exception_type(ConnectionError),
        stop=stop_after_attempt(2),
        wait=wait_fixed(1),
        reraise=True,
    )
    def search():
        return retriever.retrieve(question)

    nodes = search()
    try:
        return Reply(llm.complete(" ".join(n.get_content() for n in nodes) + question).text, False)
    except UNAVAILABLE as error:
        ranked = sorted(nodes, key=lambda n: -n.score)
        if ranked[0].score < min_score:
            raise error
        return Reply("\n".join(n.text for n in ranked if n.score >= min_score), True)


# %% right: a loop, and LlamaIndex's own score filter
from time import sleep
from llama_index.core.postprocessor import SimilarityPostprocessor


def answer_or_passages(question, retriever, llm, min_score):
    for last in (False, True):
        try:
            nodes = retriever.retrieve(question)
            break
        except ConnectionError:
            if last:
                raise
            sleep(1)
    try:
        return Reply(get_response_synthesizer(llm).synthesize(question, nodes).response, False)
    except UNAVAILABLE:
        if good := SimilarityPostprocessor(similarity_cutoff=min_score).postprocess_nodes(nodes):
            return Reply("\n".join(node.text for node in good), True)
        raise


# %% wrong: shows one passage, like the visible case | fails: threshold | says: each passage
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    good = [node for node in nodes if node.score >= min_score]
    try:
        return Reply(str(get_response_synthesizer(llm=llm).synthesize(question, nodes)), False)
    except UNAVAILABLE:
        if not good:
            raise
        return Reply(good[0].text, True)


# %% wrong: returns an empty reply | fails: threshold | says: no passage to show
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    good = [node for node in nodes if node.score >= min_score]
    try:
        return Reply(str(get_response_synthesizer(llm=llm).synthesize(question, nodes)), False)
    except UNAVAILABLE:
        return Reply("\n".join(node.text for node in good), True)


# %% wrong: filters before asking the model | fails: search | says: whatever the scores
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    good = [node for node in nodes if node.score >= min_score]
    try:
        return Reply(str(get_response_synthesizer(llm=llm).synthesize(question, good)), False)
    except UNAVAILABLE:
        if not good:
            raise
        return Reply("\n".join(node.text for node in good), True)


# %% wrong: does not wait between searches | fails: search | says: Wait 1 second
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        nodes = retriever.retrieve(question)
    good = [node for node in nodes if node.score >= min_score]
    try:
        return Reply(str(get_response_synthesizer(llm=llm).synthesize(question, nodes)), False)
    except UNAVAILABLE:
        if not good:
            raise
        return Reply("\n".join(node.text for node in good), True)


# %% wrong: degrades on any error | fails: other-errors | says: Degrade only
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    good = [node for node in nodes if node.score >= min_score]
    try:
        return Reply(str(get_response_synthesizer(llm=llm).synthesize(question, nodes)), False)
    except Exception:
        if not good:
            raise
        return Reply("\n".join(node.text for node in good), True)


# %% wrong: repeats any failed search | fails: other-errors | says: only after a
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except Exception:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    good = [node for node in nodes if node.score >= min_score]
    try:
        return Reply(str(get_response_synthesizer(llm=llm).synthesize(question, nodes)), False)
    except UNAVAILABLE:
        if not good:
            raise
        return Reply("\n".join(node.text for node in good), True)


# %% wrong: searches again through an engine | fails: threshold | says: first search
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    good = [node for node in nodes if node.score >= min_score]
    try:
        return Reply(str(RetrieverQueryEngine.from_args(retriever, llm=llm).query(question)), False)
    except UNAVAILABLE:
        if not good:
            raise
        return Reply("\n".join(node.text for node in good), True)


# %% right: from the classroom edition alone | seeds: 4
def answer_or_passages(question, retriever, llm, min_score):
    from llama_index.core.llms import ChatMessage
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_fixed

    nodes = Retrying(
        retry=retry_if_exception_type(ConnectionError),
        stop=stop_after_attempt(2),
        wait=wait_fixed(1),
        reraise=True,
    )(retriever.retrieve, question)
    best = sorted((n for n in nodes if n.get_score() >= min_score), key=lambda n: -n.get_score())
    messages = [
        ChatMessage(role="system", content=" ".join(n.text for n in nodes)),
        ChatMessage(role="user", content=question),
    ]
    try:
        text = llm.chat(messages).message.content
    except UNAVAILABLE as error:
        if best:
            return Reply(text="\n".join(n.text for n in best), degraded=True)
        raise error
    return Reply(text=text, degraded=False)


# %% wrong: misses a lost connection | fails: threshold | says: On any | seeds: 4
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    try:
        return Reply(str(get_response_synthesizer(llm=llm).synthesize(question, nodes)), False)
    except (APITimeoutError, InternalServerError, RateLimitError):
        good = [node.text for node in nodes if node.score >= min_score]
        if not good:
            raise
        return Reply("\n".join(good), True)


# %% wrong: lets only a bad key through | fails: other-errors | says: Degrade only | seeds: 4
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    try:
        return Reply(str(get_response_synthesizer(llm=llm).synthesize(question, nodes)), False)
    except AuthenticationError:
        raise
    except Exception:
        good = [node.text for node in nodes if node.score >= min_score]
        if not good:
            raise
        return Reply("\n".join(good), True)


# %% wrong: returns a plain tuple | fails: search | says: plain tuple | seeds: 4
def answer_or_passages(question, retriever, llm, min_score):
    try:
        nodes = retriever.retrieve(question)
    except ConnectionError:
        time.sleep(1)
        nodes = retriever.retrieve(question)
    try:
        return (str(get_response_synthesizer(llm=llm).synthesize(question, nodes)), False)
    except UNAVAILABLE:
        good = [node.text for node in nodes if node.score >= min_score]
        if not good:
            raise
        return ("\n".join(good), True)
