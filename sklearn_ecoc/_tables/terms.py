"""The terms of a text: words and their pairs, and runs of characters."""

from statistics import median_low
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

# Beyond this much text, runs of characters cost far more than they add.
_MOST_CHARACTERS = 10**7
# One text, such as an attachment, must not fill the vocabulary. So terms are learned
# from at most so many characters of it, or so many times the median length if more.
_LONG_TEXT, _LONG_RATIO = 1000, 10


def learn_vectorizers(
    texts: NDArray[np.object_], max_features: int
) -> list[TfidfVectorizer]:
    """One for words, and one for runs of characters, which survive misspelling."""
    stripped = [text.strip() for text in texts]
    usual = median_low([len(text) for text in stripped if text])
    longest = max(_LONG_TEXT, int(_LONG_RATIO * usual))
    starts = [text[:longest] for text in stripped]
    kinds: list[dict[str, Any]] = [
        {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]"}
    ]
    if sum(map(len, starts)) <= _MOST_CHARACTERS:
        kinds.append({"ngram_range": (2, 5), "analyzer": "char_wb"})
    vectorizers = [
        TfidfVectorizer(**kind, max_features=max_features, sublinear_tf=True).fit(
            starts
        )
        for kind in kinds
    ]
    for each in vectorizers:
        # skops would save each of NumPy's integers as a file.
        each.vocabulary_ = {term: int(at) for term, at in each.vocabulary_.items()}
    return vectorizers
