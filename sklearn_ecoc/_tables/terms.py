"""The terms of a text: words and their pairs, and runs of characters."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from .._inputs.frames.cells import encode_objects
from .._runtime.types import FloatArray, Sparse
from .spellings.words import word_pattern

# Beyond this much text, runs of characters cost far more than they add.
_MOST_CHARACTERS = 10**7
# In texts of over so many characters, one length of run will do, and a term that only
# one text has adds nothing.
_SHORT_TEXT = 100
# One text, such as an attachment, must not fill the vocabulary. So terms are learned
# from at most so many characters of it, or so many times the median length if more.
_LONG_TEXT, _LONG_RATIO = 1000, 10


@dataclass
class Terms:
    """Sublinear TF-IDF of the commonest terms. Each word is cut into runs just once."""

    counter: CountVectorizer
    idf: FloatArray

    @classmethod
    def learn(
        cls, texts: Sequence[str], most_terms: int, least_texts: int, **params: Any
    ) -> Self:
        counter = CountVectorizer(**params, dtype=np.float64)
        counts = _count(counter, counter.fit_transform, texts)
        n_texts = np.bincount(counts.indices, minlength=counts.shape[1])
        n_kept = min(np.sum(n_texts >= least_texts) or len(n_texts), most_terms)
        kept = np.sort(np.argsort(-n_texts, kind="stable")[:n_kept])
        terms = counter.get_feature_names_out()[kept]
        counter.vocabulary_ = {term: at for at, term in enumerate(terms)}
        return cls(counter, 1 + np.log((1 + len(texts)) / (1 + n_texts[kept])))

    def __call__(self, texts: Iterable[str]) -> sparse.csr_array:
        distinct, places = encode_objects(texts)
        counts = _count(self.counter, self.counter.transform, distinct)
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        inplace_csr_row_normalize_l2(counts)
        return counts[places]


def _count(
    counter: CountVectorizer, method: Callable[..., Sparse], texts: Iterable[str]
) -> sparse.csr_array:
    if counter.analyzer == "word":
        return sparse.csr_array(method(texts))
    # Runs stay within a word, and there are far fewer distinct words than words.
    words = [text.lower().split() for text in texts]
    distinct, places = encode_objects(word for own in words for word in own)
    starts = np.cumsum([0, *map(len, words)])
    uses = sparse.csr_array(
        (np.ones(len(places)), places, starts), (len(words), len(distinct) + 1)
    )
    return uses @ sparse.csr_array(method([*distinct, ""]))


def learn_terms(texts: Iterable[str], most_terms: int) -> list[Terms]:
    """Words, and runs of characters, which survive misspelling."""
    stripped = [text.strip() for text in texts]
    usual = median_low([len(text) for text in stripped if text])
    starts = [text[: max(_LONG_TEXT, _LONG_RATIO * usual)] for text in stripped]
    least_texts, runs = (1, (3, 4)) if usual <= _SHORT_TEXT else (2, (4, 4))
    kinds: list[dict[str, Any]] = [
        {"ngram_range": (1, 2), "token_pattern": rf"{word_pattern()}|[^\w\s]"}
    ]
    if sum(map(len, starts)) <= _MOST_CHARACTERS:
        kinds.append({"ngram_range": runs, "analyzer": "char_wb"})
    return [Terms.learn(starts, most_terms, least_texts, **kind) for kind in kinds]
