import math
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.lab import simulate
from autograder.lab.handbook import PASSAGES, QUESTIONS, handbook_index, handbook_retriever

retriever = handbook_index().as_retriever()

# A process of its own, since each library loads its data only once.
OFFLINE = """
import os, sys

def watch(event, args):
    opens = event == "open" and not isinstance(args[0], int) and args[0] != os.devnull
    writes = opens and args[2] & (os.O_WRONLY | os.O_RDWR)
    reads_a_cache = opens and any(name in str(args[0]) for name in ("nltk_", "tiktoken_cache"))
    if writes or reads_a_cache or event in ("os.mkdir", "socket.connect", "socket.getaddrinfo"):
        print(event, args, file=sys.__stderr__, flush=True)
        os._exit(1)

sys.addaudithook(watch)
import autograder.lab
assert "llama_index" not in sys.modules
from autograder.lab.handbook import handbook_index
from llama_index.core import Document, VectorStoreIndex
from llama_index.core.evaluation import RelevancyEvaluator
from llama_index.llms.openai import OpenAI

llm = OpenAI(model="gpt-4o-mini")
for mode in ("compact", "refine", "tree_summarize", "simple_summarize", "accumulate"):
    response = handbook_index().as_query_engine(llm, response_mode=mode).query("A refund?")
    assert "Here is your answer." in str(response)
RelevancyEvaluator(llm).evaluate_response("A refund?", response)
long = VectorStoreIndex.from_documents([Document(text="Refunds take a week. " * 500)])
assert len(long.docstore.docs) > 1 and long.as_query_engine().query("A refund?").response
assert "nltk" not in sys.modules
"""


@pytest.mark.parametrize("topic", PASSAGES)
def test_each_question_finds_its_own_passage_first(topic):
    best, second = retriever.retrieve(QUESTIONS[topic])
    assert (best.node_id, best.text) == (topic, PASSAGES[topic]) and best.score > second.score


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("FORGOT PASSWORD", "password"),
        ("cancelling", "cancelling"),
        ("I need receipts", "invoices"),
    ],
)
def test_other_wordings_find_it_too(question, topic):
    assert retriever.retrieve(question)[0].node_id == topic


@settings(max_examples=25)
@given(st.text(min_size=1))
def test_any_text_gets_the_same_scored_passages_from_every_index(question):
    first, again = (
        [(found.node_id, found.score) for found in each.retrieve(question)]
        for each in (retriever, handbook_index().as_retriever())
    )
    assert first == again and len(first) == 2 and all(math.isfinite(score) for _, score in first)


@pytest.mark.parametrize("method", ["retrieve", "aretrieve"])
def test_the_remote_retriever_follows_the_script_for_search(method):
    retrieve = getattr(handbook_retriever(top_k=3), method)
    run = simulate(retrieve, QUESTIONS["warranty"])
    assert (len(run.result), run.result[0].node_id) == (3, "warranty")
    assert [(call.target, call.prompt) for call in run.calls] == [("search", QUESTIONS["warranty"])]
    assert isinstance(simulate(retrieve, "Hi", services={"search": 503}).error, ConnectionError)


def test_indexing_and_querying_need_no_network_cache_or_nltk():
    done = subprocess.run(
        [sys.executable, "-B", "-c", OFFLINE], capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, "")
