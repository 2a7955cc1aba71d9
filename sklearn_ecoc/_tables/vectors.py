"""Vectors: features of that kind, and what a pretrained model makes of texts."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import normalize
from sklearn.utils import check_array

from .._inputs.frames.cells import encode_objects
from .._runtime.types import IntArray, Matrix, TextEncoder
from .encoders import side_by_side
from .table import Table


def check_text_encoder(encoder: TextEncoder) -> None:
    can_encode = hasattr(encoder, "encode") or hasattr(encoder, "transform")
    if encoder is not None and (isinstance(encoder, str | type) or not can_encode):
        raise TypeError(
            "text_encoder must be a transformer of texts, or an object with "
            f"encode(texts), such as a SentenceTransformer; got {encoder!r}."
        )


def warn_of_unused_encoder(why: str | None = None) -> None:
    why = why or "no feature is read as text. Give one as 'text' in feature_kinds"
    warnings.warn(f"text_encoder is not used, since {why}.", UserWarning, stacklevel=4)


@dataclass
class TextVectors:
    """The user's ``text_encoder``, which is never fitted."""

    encoder: TextEncoder
    width: int | None = None
    """That of its first answer."""

    def __call__(self, texts: NDArray[Any]) -> list[Matrix]:
        """A block of rows of unit length for each text feature. An empty text is 0."""
        distinct, places = encode_objects(t if t.strip() else None for t in texts.flat)
        nothing = sparse.csr_array((0, self.width or 0))
        vectors = self._checked(distinct) if distinct else nothing
        stack = sparse.vstack if sparse.issparse(vectors) else np.vstack
        # A gap's place is the last.
        vectors = normalize(
            stack([vectors, np.zeros((1, vectors.shape[1]), np.float32)])
        )
        vectors = sparse.csr_array(vectors) if sparse.issparse(vectors) else vectors
        return [vectors[own] for own in places.reshape(texts.shape).T]

    def _checked(self, texts: list[str]) -> Matrix:
        encode = getattr(self.encoder, "encode", None) or self.encoder.transform
        try:
            answer = encode(texts)
        except NotFittedError as error:
            raise ValueError(
                "text_encoder is taken as pretrained, but is not fitted. Fit it, and "
                "wrap it in FrozenEstimator, so that a search or a rule keeps it so."
            ) from error
        try:
            vectors = check_array(
                answer, "csr", dtype=np.float32, ensure_all_finite=False
            )
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"text_encoder must give a row of numbers for each text. {error}"
            ) from error
        if vectors.shape[0] != len(texts):
            raise ValueError(
                f"text_encoder must give a row of numbers for each of the {len(texts)} "
                f"texts; got shape {vectors.shape}."
            )
        if self.width not in (None, vectors.shape[1]):
            raise ValueError(
                f"text_encoder gives {vectors.shape[1]} numbers for a text, but gave "
                f"{self.width} at fit. Use the same encoder, or fit again."
            )
        if not (is_finite := np.isfinite(np.ravel(abs(vectors).sum(axis=1)))).all():
            raise ValueError(
                "text_encoder gives NaN or infinity for the text "
                f"{texts[is_finite.argmin()][:80]!r}."
            )
        self.width = vectors.shape[1]
        return vectors


@dataclass
class VectorEncoder:
    """All vectors side by side, each of unit length."""

    features: Sequence[IntArray]
    """The numbers of a table that belong to each feature of the kind vector."""
    texts: TextVectors | None

    @classmethod
    def learn(cls, table: Table, text_encoder: TextEncoder) -> Self:
        features = [
            np.flatnonzero(table.owners["numbers"] == at) for at in table.vectors
        ]
        has_texts = text_encoder is not None and table.texts.size
        return cls(features, TextVectors(text_encoder) if has_texts else None)

    def __call__(self, table: Table) -> Matrix:
        finite = (
            np.nan_to_num(table.numbers[:, own], posinf=0, neginf=0)
            for own in self.features
        )
        blocks = [normalize(np.clip(own, -1e100, 1e100)) for own in finite]
        blocks += self.texts(table.texts) if self.texts else []
        if any(map(sparse.issparse, blocks)):
            return side_by_side(blocks)
        return np.hstack(blocks, dtype=np.float32)
