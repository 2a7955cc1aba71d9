"""Number the levels of a category, however they are spelled."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.stats import chi2_contingency

from .._inputs.frames.cells import MISSING, Feature, format_value
from .._runtime.types import IntArray
from .spellings import GAPS, as_text, parse_number

#: The code of a level that is new, or has too few training rows to learn from.
RARE = 0
COMMONEST = 1
# Spellings stay apart if their classes differ by more than chance gives this often.
_SIGNIFICANCE = 1e-3
# A level that training lacks is taken for another of its set. For instance, pandas
# reads "NA" as a gap, where polars keeps the text.
_SYNONYMS = (GAPS, frozenset({"true", "yes"}), frozenset({"false", "no"}))


@dataclass
class Levels:
    """Codes from 1, for the commonest level first. A gap is the level ""."""

    by_meaning: dict[str, int]
    by_spelling: dict[str, int]
    """Those that differ from another only in case or spaces, but not by accident."""

    @classmethod
    def learn(cls, feature: Feature, y: IntArray, least_rows: int) -> Self:
        texts = _texts(feature)
        places = np.where(feature.indices == MISSING, len(texts) - 1, feature.indices)
        counts = sparse.csr_array(
            (np.ones(len(y)), (places, y)), (len(texts), y.max() + 1)
        )
        sizes = counts.sum(axis=1)
        spellings = defaultdict(list)
        for place in np.flatnonzero(sizes).tolist():
            spellings[_meaning(texts[place])].append(place)

        found = []
        for meaning, own in spellings.items():
            if len(own) > 1 and _tell_classes_apart(counts[own].toarray()):
                found += [(-sizes[place], meaning, texts[place]) for place in own]
            else:
                found.append((-sizes[own].sum(), meaning, meaning))
        levels = cls({}, {})
        common = sorted(level for level in found if -level[0] >= least_rows)
        for code, (_, meaning, spelling) in enumerate(common, start=COMMONEST):
            if levels.by_meaning.setdefault(meaning, code) != code:
                levels.by_spelling[spelling] = code
        return levels

    def __len__(self) -> int:
        return len(self.by_meaning) + len(self.by_spelling)

    def codes(self, feature: Feature) -> IntArray:
        codes = [
            self.by_spelling.get(text) or self._code_of(_meaning(text))
            for text in _texts(feature)
        ]
        return np.array(codes, np.int32)[feature.indices]

    def _code_of(self, meaning: str) -> int:
        if meaning in self.by_meaning:
            return self.by_meaning[meaning]
        alike = (word for words in _SYNONYMS if meaning in words for word in words)
        known = (self.by_meaning[word] for word in alike if word in self.by_meaning)
        return min(known, default=RARE)


def n_meanings(feature: Feature) -> int:
    """How many levels there are, besides a gap, if case and spaces do not count."""
    return len({_meaning(text) for text in _texts(feature)}) - 1


def _texts(feature: Feature) -> list[str]:
    """The distinct values, and last a gap, which is where ``MISSING`` points."""
    return [*map(as_text, feature.values), ""]


def _meaning(text: str) -> str:
    text = text.strip().casefold()
    # A few rows of a category may be read as numbers: 03 then comes as 3 or 3.0.
    number = parse_number(text) if text[-1:].isdigit() else None
    return text if number is None or abs(number) > 2**53 else format_value(number)


def _tell_classes_apart(counts: Any) -> bool:
    """Whether the rows of a table of spellings by classes differ beyond chance."""
    counts = counts[:, counts.any(axis=0)]
    test = chi2_contingency(counts, correction=False, lambda_="log-likelihood")
    return bool(test.pvalue < _SIGNIFICANCE)
