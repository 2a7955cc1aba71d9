"""Number the levels of a category, however they are spelled."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.stats import chi2_contingency

from .._inputs.frames.cells import format_value
from .._runtime.types import FloatArray, IntArray
from .spellings.amounts import parse_number
from .spellings.words import GAPS, NO, YES, folded

#: The code of a level that is new, or has too few training rows to learn from.
RARE = 0
COMMONEST = 1
# Spellings stay apart if their classes differ by more than chance gives this often.
_SIGNIFICANCE = 1e-3
_TRUTHS = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no")
# A level that training lacks is taken for another of its set. For instance, pandas
# reads "NA" as a gap, where polars keeps the text.
_SYNONYMS = (GAPS, YES, NO)


@dataclass
class Levels:
    """Codes from 1, for the commonest level first. A gap is the level ""."""

    by_meaning: dict[str, int]
    """In lower case. Several may share a code, and the first of those names it."""
    by_spelling: dict[str, int]
    """Those that differ from another only in case or spaces, but not by accident."""

    @classmethod
    def learn(
        cls, texts: list[str], places: IntArray, y: IntArray, least_rows: int = 2
    ) -> Self:
        """``places`` has each row's index into ``texts``."""
        entries = np.ones(len(y)), (places % len(texts), y)
        counts = sparse.csr_array(entries, (len(texts), y.max(initial=0) + 1))
        sizes = counts.sum(axis=1)
        alike = defaultdict(list)
        for place in np.flatnonzero(sizes).tolist():
            meaning = folded(texts[place])
            alike[_TRUTHS.get(meaning, meaning)].append(place)

        found = []
        for own in alike.values():
            are_apart = len(own) > 1 and _tell_classes_apart(counts[own].toarray())
            for level in [[place] for place in own] if are_apart else [own]:
                if (size := sum(sizes[place] for place in level)) >= least_rows:
                    level.sort(key=lambda at: (-len(folded(texts[at])), texts[at]))
                    spellings = [(folded(texts[at]), texts[at]) for at in level]
                    found.append((-size, spellings))
        levels = cls({}, {})
        for code, (_, spellings) in enumerate(sorted(found), start=COMMONEST):
            for meaning, spelling in spellings:
                if levels.by_meaning.setdefault(meaning, code) != code:
                    levels.by_spelling[spelling] = code
        for meaning, code in list(levels.by_meaning.items()):
            levels.by_meaning.setdefault(_as_number(meaning), code)
        return levels

    def __len__(self) -> int:
        return len({*self.by_meaning.values(), *self.by_spelling.values()})

    @property
    def names(self) -> list[str]:
        """One for each code, from ``RARE`` on."""
        pairs = [*self.by_meaning.items(), *self.by_spelling.items()]
        names = {code: name or "GAP" for name, code in reversed(pairs)}
        return ["RARE", *map(names.__getitem__, sorted(names))]

    def codes(self, texts: list[str]) -> IntArray:
        codes = [self.by_spelling.get(t) or self._code_of(folded(t)) for t in texts]
        return np.array(codes, np.int32)

    def _code_of(self, meaning: str) -> int:
        known = self.by_meaning
        if code := known.get(meaning) or known.get(meaning := _as_number(meaning)):
            return code
        alike = (word for words in _SYNONYMS if meaning in words for word in words)
        return min((known[word] for word in alike if word in known), default=RARE)


def _as_number(text: str) -> str:
    """What becomes of a level where a few rows are read as numbers: 03 comes as 3."""
    number = parse_number(text) if text[-1:].isdigit() else None
    return text if number is None or abs(number) > 2**53 else format_value(number)


def _tell_classes_apart(counts: FloatArray) -> bool:
    """Whether the rows of a table of spellings by classes differ beyond chance."""
    counts = counts[:, counts.any(axis=0)]
    test = chi2_contingency(counts, correction=False, lambda_="log-likelihood")
    return bool(test.pvalue < _SIGNIFICANCE)
