"""The two matrices that ``TableEncoder`` can give, and the names of their columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from .._runtime.types import FloatArray, Matrix
from .encoders import (
    N_KNOTS,
    DenseEncoder,
    NumberEncoder,
    SparseEncoder,
    side_by_side,
    sparse_factors,
)
from .reader import TableReader
from .table import Table
from .terms import Terms, learn_terms

# A dense matrix has indicators for so many levels, and so many components of a text.
_MOST_LEVELS, _N_COMPONENTS = 255, 32
# The components are learned from so many terms of each kind.
_MOST_TERMS = 20_000
# Each text, the numbers and the levels have about this length in a sparse row, which
# suits the default C of scikit-learn's linear models.
_LENGTH = 0.5


@dataclass
class Names:
    """The names of a table's columns, and of each one's levels."""

    numbers: list[str]
    levels: list[list[str]]
    texts: list[str]

    @classmethod
    def of(cls, reader: TableReader, features: list[str]) -> Self:
        names = cls([], [], [features[at] for at in reader.typical.owners["texts"]])
        for at in reader.order:
            own, name = reader.features[at], features[at]
            names.numbers += [name + suffix for suffix in own.number_suffixes]
            for suffix, levels in own.level_views.items():
                names.levels.append([f"{name}{suffix}_{n}" for n in levels.names])
        return names

    def of_numbers(self, encoder: NumberEncoder) -> list[str]:
        flagged = np.flatnonzero(encoder.has_gaps)
        return [*self.numbers, *(f"{self.numbers[at]}_missing" for at in flagged)]


@dataclass
class SparseOutput:
    encoder: SparseEncoder

    @classmethod
    def learn(cls, table: Table, n_classes: int) -> Self:
        return cls(SparseEncoder.learn(table, n_classes))

    def __call__(self, table: Table, vectors: list[Matrix]) -> Matrix:
        return (
            side_by_side([self.encoder(table), *vectors]).astype(np.float64) * _LENGTH
        )

    def names(self, names: Names, features: list[str]) -> list[str]:
        encoder, found = self.encoder, []
        for at, own in encoder.terms:
            what = "word" if own.counter.analyzer == "word" else "chars"
            terms = own.counter.get_feature_names_out()
            found += [f"{names.texts[at]}_{what}_{term}" for term in terms]
        found += features if len(encoder.factors) else []
        found += names.of_numbers(encoder.numbers)
        splined = names.numbers[: len(encoder.knots)]
        found += [f"{name}_spline_{at}" for name in splined for at in range(N_KNOTS)]
        for levels, n_codes in zip(names.levels, encoder.n_codes, strict=True):
            found += levels[:n_codes]
        return found


@dataclass
class TextComponents:
    """The directions in which a text's terms vary most."""

    terms: list[Terms]
    components: FloatArray

    @classmethod
    def learn(cls, texts: NDArray[np.object_]) -> Self:
        terms = learn_terms(texts, _MOST_TERMS)
        X = sparse.hstack([each(texts) for each in terms], "csr")
        _, sizes, components = randomized_svd(X, _N_COMPONENTS, random_state=0)
        # A mean square of 1, as the numbers have.
        scale = np.sqrt(len(texts) / np.mean(sizes**2))
        return cls(terms, (scale * components.T).astype(np.float32))

    def __call__(self, texts: NDArray[np.object_]) -> FloatArray:
        return sparse.hstack([each(texts) for each in self.terms]) @ self.components


@dataclass
class DenseOutput:
    encoder: DenseEncoder
    texts: list[TextComponents]
    factors: FloatArray
    """Those of sparse numbers."""

    @classmethod
    def learn(cls, table: Table) -> Self:
        texts = [TextComponents.learn(own) for own in table.texts.T]
        factors = sparse_factors(table.sparse_numbers)
        return cls(DenseEncoder.learn(table, _MOST_LEVELS), texts, factors)

    def __call__(self, table: Table, vectors: list[Matrix]) -> FloatArray:
        blocks = [each(table.texts[:, at]) for at, each in enumerate(self.texts)]
        if len(self.factors):
            blocks.append(table.sparse_numbers.toarray() * self.factors)
        # A mean square of 1, as the numbers have.
        blocks += [sparse.csr_array(v).toarray() * v.shape[1] ** 0.5 for v in vectors]
        return np.hstack([self.encoder(table), *blocks], dtype=np.float64)

    def names(self, names: Names, features: list[str]) -> list[str]:
        found = names.of_numbers(self.encoder.numbers)
        indicators = zip(self.encoder.categories, self.encoder.levels, strict=True)
        found += [names.levels[at][code] for at, code in indicators]
        for name, text in zip(names.texts, self.texts, strict=True):
            found += [f"{name}_svd_{at}" for at in range(text.components.shape[1])]
        return found + (features if len(self.factors) else [])
