"""Learn how to read each feature of X, and read any rows into a table."""

import warnings
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple, Self

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from .._inputs.classes.labels import listed
from .._inputs.frames.headers import column_names, is_frame
from .._runtime.options import check_option
from .._runtime.types import BoolArray, FeatureKinds, IntArray, Name, Rows
from .kinds import KINDS, guess_reader, stated_reader, tell_rows_apart
from .kinds.base import FeatureReader, Kind
from .kinds.ignored import Uninformative
from .lost_features import find_unusual, warn_if_lost
from .sources import Source, match_names
from .subjects import has_subjects_in_runs
from .table import Table, Views


@dataclass
class TableReader:
    features: list[FeatureReader]
    """Empty for sparse X, whose features are all numbers."""
    n_features: int
    has_names: bool
    order: list[int]
    """The positions of the features that are used, in the order of a ``Table``."""
    typical: Table
    """One row of typical values."""

    @classmethod
    def learn(
        cls, X: Rows, y: IntArray | None, feature_kinds: FeatureKinds | None = None
    ) -> tuple[Self, Table]:
        """The reader, and the table of these rows."""
        if sparse.issparse(X):
            table = _sparse_table(X)
            stated = _stated_kinds(feature_kinds, list(range(X.shape[1])))
            if set(stated.values()) - {"number"}:
                raise ValueError(
                    "feature_kinds needs dense X: sparse X is all numbers."
                )
            return cls([], X.shape[1], False, [], Table.of({}, 1)), table

        source = Source.of(X)
        y = np.zeros(len(source), np.intp) if y is None else y
        stated = _stated_kinds(feature_kinds, source.keys)
        if source.form == "texts":
            stated.setdefault(0, "text")
        learned = _learn_features(source, y, stated)
        used = [at for at, each in enumerate(learned) if each.reader.kind != "ignored"]
        if not any(tell_rows_apart(learned[at].views) for at in used):
            reasons = (
                f"{e.reader.name!r}: {(e.reader.remarks or [Uninformative.reason])[0]}"
                for e in learned[:10]
            )
            raise ValueError(
                f"X has no usable feature in its {len(source)} sample(s), among "
                f"{listed(source.keys)}. {'; '.join(reasons)}. To use one all the "
                "same, give its kind in feature_kinds."
            )
        # By their contents, so that random trees do not depend on the order in X.
        used.sort(key=lambda at: _signature(learned[at].views))
        features = [each.reader for each in learned]
        typical = Table.of({at: learned[at].typical for at in used}, 1)
        reader = cls(features, len(features), source.has_names, used, typical)
        return reader, Table.of({at: learned[at].views for at in used}, len(source))

    @property
    def kinds(self) -> dict[Name, Kind]:
        if not self.features:
            return dict.fromkeys(range(self.n_features), "number")
        return {feature.name: feature.kind for feature in self.features}

    @property
    def names(self) -> NDArray[np.object_] | None:
        """What scikit-learn calls ``feature_names_in_``."""
        names = [feature.name for feature in self.features]
        are_strings = self.has_names and all(isinstance(name, str) for name in names)
        return np.array(names, object) if are_strings else None

    def read(self, X: Rows, owner: str = "the model") -> Table:
        """``owner`` is what messages call the model."""
        if not self.features:
            table = _sparse_table(X)
            self._check_width(table.sparse_numbers.shape[1], owner)
            return table
        source = Source.of(
            X.toarray() if sparse.issparse(X) else X,
            expects_texts=self._expects_texts,
        )
        keys, n_rows, views = self._keys(source, owner), len(source), {}
        for at in self.order:
            feature = self.features[at]
            if not feature.has_gaps:
                source.check_present(keys[at])
            views[at] = feature.read(source.cells(keys[at], feature.name))
            warn_if_lost(feature, views[at], n_rows)
        return Table.of(views, n_rows)

    def numbers_named(self, kind: Kind, *suffixes: str) -> BoolArray:
        """Which numbers of a table are of this kind, and have one of these suffixes."""
        return np.array(
            [
                self.features[at].kind == kind and suffix in suffixes
                for at in self.order
                for suffix in self.features[at].number_suffixes
            ],
            bool,
        )

    def raw_cells(self, X: Rows) -> dict[Name, NDArray[Any]]:
        """The cells of each training feature that X has, as they were given."""
        source = Source.of(X, expects_texts=self._expects_texts)
        keys = zip(self.features, self._keys(source, "the model"), strict=True)
        return {
            feature.name: source.cells(key, feature.name).raw
            for feature, key in keys
            if source.form == "dicts" or key in source.keys
        }

    @property
    def _expects_texts(self) -> bool:
        return self.n_features == 1 and self.features[0].kind == "text"

    def as_at_fit(self, X: Rows) -> Rows:
        """A frame with just the training features, in their order; else X itself."""
        if not (self.has_names and is_frame(X)):
            return X
        names = [feature.name for feature in self.features]
        if (given := column_names(X)) == names:
            return X
        keys = match_names(names, given, required=range(len(names)))
        positions = {name: at for at, name in enumerate(given)}
        frame = nw.from_native(X)[:, [positions[key] for key in keys]]
        return frame.rename(dict(zip(keys, names, strict=True))).to_native()

    def _keys(self, source: Source, owner: str) -> list[Name]:
        """Where each training feature is in X."""
        names = [feature.name for feature in self.features]
        if source.form == "dicts":
            may_lack = [self.has_names and each.has_gaps for each in self.features]
            required = [at for at in self.order if not may_lack[at]]
            return match_names(names, source.keys, sorted(required))
        if self.has_names and source.has_names:
            return match_names(names, source.keys, sorted(self.order))
        self._check_width(len(source.keys), owner)
        if self.has_names and self.n_features > 1:
            warnings.warn(
                "X does not have valid feature names, but the model was fitted with "
                "them. Its features are taken to be in the same order.",
                UserWarning,
                stacklevel=4,
            )
        return source.keys

    def _check_width(self, width: int, owner: str) -> None:
        if width != self.n_features:
            raise ValueError(
                f"X has {width} features, but {owner} is expecting {self.n_features} "
                "features as input."
            )


class _Learned(NamedTuple):
    reader: FeatureReader
    views: Views
    typical: Views


def _learn_features(
    source: Source, y: IntArray, stated: dict[int, Kind]
) -> list[_Learned]:
    learned = []
    for at, key in enumerate(source.keys):
        cells, kind = source.cells(key, key), stated.get(at)
        reader, views = (
            stated_reader(cells, y, kind) if kind else guess_reader(cells, y)
        )
        reader.typical_cell, typical = reader.typical(cells, views)
        reader.has_gaps = bool(np.any(views.is_gap))
        reader.names_subjects = has_subjects_in_runs(views, y)
        reader.unusual = find_unusual(views, y, expects_new=reader.names_subjects)
        learned.append(_Learned(reader, views, typical))
    if source.may_count and all(each.reader.kind == "ignored" for each in learned):
        # A counter is data after all if it is all there is.
        return _learn_features(replace(source, may_count=False), y, stated)
    return learned


def _stated_kinds(
    feature_kinds: FeatureKinds | None, names: list[Name]
) -> dict[int, Kind]:
    """The user's kinds, by position."""
    if not isinstance(feature_kinds, Mapping | None):
        raise TypeError(
            "feature_kinds must be a dict from a feature's name or position to its "
            f"kind; got {feature_kinds!r}."
        )
    kinds: Mapping[Any, Any] = feature_kinds or {}
    keys = list(kinds)
    positions = {name: at for at, name in enumerate(names)}
    stated: dict[int, Kind] = {}
    for key, name in zip(keys, match_names(keys, names, required=()), strict=True):
        check_option(f"feature_kinds[{key!r}]", kinds[key], tuple(KINDS))
        is_position = isinstance(key, Integral) and 0 <= int(key) < len(names)
        at = positions.get(name, int(key) if is_position else None)
        if at is None:
            raise ValueError(
                f"feature_kinds names {key!r}, but the features are {listed(names)}."
            )
        if stated.setdefault(at, kinds[key]) != kinds[key]:
            raise ValueError(f"feature_kinds gives {names[at]!r} two kinds.")
    return stated


def _sparse_table(X: Rows) -> Table:
    X = sparse.csr_array(check_array(X, "csr", dtype=np.float64, input_name="X"))
    return replace(Table.of({}, X.shape[0]), sparse_numbers=X)


def _signature(views: Views) -> int:
    """A number that depends on the values' order, but not on their units or names."""
    values = (views.numbers or views.codes or views.texts)[0]
    return zlib.crc32(np.unique(values, return_inverse=True)[1].astype(np.int64).data)
