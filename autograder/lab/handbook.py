"""A shop's support handbook, in a real LlamaIndex index that works offline.

Importing this module also replaces the LlamaIndex defaults that can reach for the network or a
cache: OpenAI's embedding, tiktoken, and the sentence splitter, whose nltk data is refused when
it was installed as hard links, as uv does.
"""

import re
from collections import Counter

from llama_index.core import QueryBundle, Settings, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, TextNode

from autograder.lab.services import acall_service, call_service

PASSAGES = {
    "refunds": "Refunds take 5 working days, and go back to the card that paid.",
    "returns": "Return any unused item within 30 days. Refunds start when it arrives.",
    "delivery": "Standard delivery takes 4 working days. Express delivery takes 1.",
    "abroad": "We ship abroad to 40 countries. The buyer pays customs duty.",
    "tracking": "Track a parcel with the link in your dispatch email.",
    "damage": "If an item arrives damaged or broken, send a photo for a free replacement.",
    "cancelling": "Cancel an order from the Orders page at any time before dispatch.",
    "address": "To change the delivery address, edit the order before dispatch.",
    "double-charge": "If a card is charged twice, the second charge lapses in 3 days.",
    "invoices": "Download an invoice or receipt from the Billing page.",
    "password": "Reset a forgotten password with the link on the sign-in page.",
    "warranty": "The warranty covers repairs for 2 years from purchase.",
}
# For each topic, a question whose best match is that topic's passage.
QUESTIONS = {
    "refunds": "How long does a refund take?",
    "returns": "Can I return an unused item?",
    "delivery": "How fast is express delivery?",
    "abroad": "Do you ship abroad?",
    "tracking": "How do I track my parcel?",
    "damage": "My lamp arrived broken. What now?",
    "cancelling": "Can I cancel my order?",
    "address": "How do I change my address?",
    "double-charge": "Why was my card charged twice?",
    "invoices": "Where can I get an invoice?",
    "password": "How do I reset my password?",
    "warranty": "What does the warranty cover?",
}
_FILLER = frozenset(["a", "an", "and", "at", "for", "from", "if", "in", "is", "it", "on", "or"])
_FILLER |= {"that", "the", "to", "we", "when", "with", "your"}


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[a-z]+", text.lower())) - _FILLER
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word)[:6] for word in words}


_PASSAGES_WITH = Counter(stem for text in PASSAGES.values() for stem in sorted(_stems(text)))


class WordEmbedding(BaseEmbedding):
    """A dimension for each word of the handbook. The rarer the word, the more it weighs."""

    def _get_text_embedding(self, text: str) -> list[float]:
        stems = _stems(text)
        weights = [(stem in stems) / count**0.5 for stem, count in _PASSAGES_WITH.items()]
        return [*weights, 0.01]  # a vector of zeros would have no cosine

    def _get_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)


def handbook_index() -> VectorStoreIndex:
    """A new index with a node for each passage, whose id is its topic. A search takes no time."""
    nodes = [TextNode(id_=topic, text=text) for topic, text in PASSAGES.items()]
    return VectorStoreIndex(nodes, embed_model=WordEmbedding())


def handbook_retriever(top_k: int = 2) -> BaseRetriever:
    """The index as a remote store: each retrieval is a request to the service "search".

    So it shows in the call log, and `simulate(..., services={"search": [503]})` makes it fail.
    """
    return _RemoteRetriever(handbook_index().as_retriever(similarity_top_k=top_k))


class _RemoteRetriever(BaseRetriever):
    def __init__(self, local: BaseRetriever) -> None:
        super().__init__()
        self._local = local

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        call_service("search", query_bundle.query_str)
        return self._local.retrieve(query_bundle)

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        await acall_service("search", query_bundle.query_str)
        return self._local.retrieve(query_bundle)


Settings.tokenizer = re.compile(r"\w+|[^\w\s]").findall
Settings.embed_model = WordEmbedding()
Settings.node_parser = TokenTextSplitter()
