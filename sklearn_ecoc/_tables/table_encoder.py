"""The reader of tables as an ordinary transformer."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import InputTags, Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from .._inputs.classes.labels import encode_labels
from .._inputs.frames.rows import as_rows
from .._persistence import Versioned
from .._runtime.options import check_flag
from .._runtime.sklearn_private import check_feature_names_in, gives_frames
from .._runtime.types import FeatureKinds, IntArray, Labels, Matrix, Rows, TextEncoder
from .display import ReadsTablesMixin
from .outputs import DenseOutput, Names, SparseOutput
from .reader import TableReader
from .table import Table
from .vectors import TextVectors, check_text_encoder, warn_of_unused_encoder


class EncoderParts(NamedTuple):
    reader: TableReader
    encode: Callable[[Table], Matrix]


class TableEncoder(ReadsTablesMixin, Versioned, TransformerMixin, BaseEstimator):
    """Turn a table or texts, as they come, into finite numbers on one scale.

    It reads amounts, categories, dates, free text, tags, vectors and gaps as
    :class:`BlendedClassifier` does. Put it in a pipeline before a classifier that wraps
    your own estimator. See :ref:`tables`.

    Parameters
    ----------
    feature_kinds : dict, default=None
        From a feature's name or position to "number", "category", "date", "text",
        "vector" or "ignored". The kinds of other features are guessed.
    text_encoder : object, default=None
        A pretrained transformer of texts, or any object with ``encode(texts)``. Its
        vectors of each text come last in the output. See :ref:`text_encoder`.
    sparse_output : bool, default=None
        By default, the output is sparse where there is text, a category of over 32
        levels or sparse X, unless ``set_output`` asks for a frame. Sparse output has
        every level and term, and splines of the numbers. Dense output has a category's
        255 commonest levels, and 32 SVD components of a text.

    Attributes
    ----------
    feature_kinds_ : dict
        The kind of each feature, by its name or position.
    n_features_in_ : int
        The number of features; 1 for a sequence of texts.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    BlendedClassifier : Reads a table by itself, and chooses the models too.

    Examples
    --------
    >>> from sklearn_ecoc import TableEncoder
    >>> X = [
    ...     {"price": "$1,200.50", "paid": "yes"},
    ...     {"price": "$80.00", "paid": "No"},
    ...     {"price": "unknown", "paid": "Y"},
    ...     {"price": "$15.25", "paid": "N"},
    ...     {"price": "$310.00", "paid": "no"},
    ... ]
    >>> encoder = TableEncoder().fit(X)
    >>> encoder.feature_kinds_
    {'price': 'number', 'paid': 'category'}
    >>> encoder.get_feature_names_out().tolist()
    ['price', 'price_missing', 'paid_no', 'paid_yes']
    >>> encoder.transform([{"price": "$95", "paid": True}]).round(1)
    array([[-0.7,  0. ,  0. ,  1. ]])
    """

    def __init__(
        self,
        *,
        feature_kinds: FeatureKinds | None = None,
        text_encoder: TextEncoder | None = None,
        sparse_output: bool | None = None,
    ) -> None:
        self.feature_kinds = feature_kinds
        self.text_encoder = text_encoder
        self.sparse_output = sparse_output

    def fit(self, X: Rows, y: Labels | None = None) -> Self:
        """Learn how to read and encode each feature.

        Parameters
        ----------
        X : table or sequence of texts
            An array, a sparse matrix, a pandas, polars or Arrow frame, a list of dicts,
            or one text for each sample.
        y : array-like of shape (n_samples,), default=None
            Class labels. They show which whole numbers act as codes, and which
            one-word strings are worth reading. A continuous target is not used.

        Returns
        -------
        self : object
            The fitted encoder.
        """
        table = self._fit(X, y)
        if self._vectors_:
            # One text shows their width.
            text = next(text for text in table.texts.ravel().tolist() if text.strip())
            self._vectors_(np.array([[text]], object))
        return self

    def fit_transform(self, X: Rows, y: Labels | None = None) -> Matrix:
        """Fit, and encode the same rows, which are read only once.

        Parameters
        ----------
        X : table or sequence of texts
            As in ``fit``.
        y : array-like of shape (n_samples,), default=None
            As in ``fit``.

        Returns
        -------
        encoded : ndarray or CSR array of shape (n_samples, n_features_out)
            As from ``transform``.
        """
        return self._encode_table(self._fit(X, y))

    def _fit(self, X: Rows, y: Labels) -> Table:
        if self.sparse_output is not None:
            check_flag("sparse_output", self.sparse_output)
        check_text_encoder(self.text_encoder)
        X, classes = as_rows(X, pairwise=False), _classes_in(y)
        check_consistent_length(X, classes)
        reader, table = TableReader.learn(X, classes, self.feature_kinds)
        is_sparse = self.sparse_output
        if is_sparse is None:
            is_sparse = table.is_sparse and not gives_frames(self)
        n_classes = 1 if classes is None else int(classes.max()) + 1
        self._output_ = (
            SparseOutput.learn(table, n_classes)
            if is_sparse
            else DenseOutput.learn(table)
        )
        has_vectors = self.text_encoder is not None and table.texts.size
        if self.text_encoder is not None and not has_vectors:
            warn_of_unused_encoder()
        self._vectors_ = TextVectors(self.text_encoder) if has_vectors else None
        self._keep_reader(reader)
        return table

    def _encode_table(self, table: Table) -> Matrix:
        vectors = self._vectors_(table.texts) if self._vectors_ else []
        return self._output_(table, vectors)

    def _parts(self) -> EncoderParts:
        return EncoderParts(self._reader_, self._encode_table)

    def transform(self, X: Rows) -> Matrix:
        """Encode rows. A frame's features are matched by name, in any order.

        Parameters
        ----------
        X : table or sequence of texts
            As in ``fit``.

        Returns
        -------
        encoded : ndarray or CSR array of shape (n_samples, n_features_out)
            Finite numbers.
        """
        check_is_fitted(self)
        X = as_rows(X, pairwise=False)
        return self._encode_table(self._reader_.read(X, type(self).__name__))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns of the output.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The features' names. By default ``feature_names_in_``, or "x0" and so on.

        Returns
        -------
        names : ndarray of shape (n_features_out,)
            Each starts with the name of the feature that it comes from.
        """
        check_is_fitted(self)
        features = check_feature_names_in(self, input_features).tolist()
        own = Names.of(self._reader_, features)
        names = self._output_.names(own, features)
        places = range(self._vectors_.width or 0) if self._vectors_ else ()
        names += [f"{text}_vector_{at}" for text in own.texts for at in places]
        return np.array(_distinct(names), object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(sparse=True, string=True, allow_nan=True)
        return tags


def _classes_in(y: Labels) -> IntArray | None:
    """Each row's class, if y is one vector of labels."""
    with suppress(ValueError):
        return encode_labels(y, "the target")[1]
    return None


def _distinct(names: list[str]) -> list[str]:
    """A repeated name gets a number, as where a's level b meets a feature a_b."""
    counts, found = Counter[str](), []
    for name in names:
        found.append(f"{name}~{counts[name]}" if counts[name] else name)
        counts[name] += 1
    return found
