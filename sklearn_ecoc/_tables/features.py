"""Tell the kind of one feature from its training rows, and read it as that kind."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from .._inputs.frames.cells import (
    MISSING,
    Feature,
    as_builtin,
    feature_cells,
    format_value,
    is_categorical,
    read_feature,
)
from .._runtime.chunks import sample_of
from .._runtime.ranges import varies
from .._runtime.types import FloatArray, IntArray
from .levels import COMMONEST, Levels, n_meanings
from .spellings import (
    GAPS,
    as_text,
    has_day_or_month_first,
    is_day_first,
    is_formatted_amount,
    parse_date,
    parse_days,
    parse_number,
)

Kind: TypeAlias = Literal["number", "category", "date", "text", "ignored"]

# Values of several words are free text if there are more distinct ones than this.
_MOST_LEVELS = 255
# The rows that a level needs. Those of a text are its often repeated values.
_LEAST_ROWS = {"category": 2, "text": 10}
# With so many numbers or dates, a few other values are mistakes and not levels.
_MANY_VALUES = 12
# An id is distinct in at least this share of the rows: some may be empty or repeated.
_ID_SHARE = 0.9
# What pandas, polars and Arrow call an index that was saved without a name.
_SAVED_INDEX = re.compile(r"|Unnamed: 0(\.\d+)*|__index_level_\d+__")
_ID_NAME = re.compile(r"(?i:index|row[ _]?(nr|number)?|(.*[ _.])?id)|.*[a-z]I[Dd]")
# Chinese, Japanese and Thai put no spaces between words, so each character counts.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\s\u0e00-\u0e7f\u3040-\u9fff]+")


@dataclass
class FeatureReader:
    name: Any
    kind: Kind
    levels: Levels | None = None
    day_first: bool | None = None
    is_duration: bool = False
    """A number that is a length of time. A bare number would not say its unit."""
    typical: float = np.nan
    """A typical training value, as read: a number, a date's days or a level's code."""
    typical_cell: Any = None
    """The same value as it was given; None for a gap."""

    def numbers(self, series: Any) -> FloatArray:
        """A number's values or a date's days since 1970, with NaN for a gap."""
        cells = feature_cells(series)
        is_plain = self.kind == "number" and not self.is_duration
        if is_plain and cells.dtype.kind in "biuf" and cells.ndim == 1:
            return cells.astype(np.float64)
        feature = read_feature(self.name, series)
        return np.append(self._quantities(feature.values), np.nan)[feature.indices]

    def _quantities(self, values: Any) -> FloatArray:
        if self.kind == "date" and values.dtype.kind == "M":
            return (values - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        if self.is_duration and values.dtype.kind == "m":
            return values / np.timedelta64(1, "D")
        texts = [format_value(value).strip() for value in values]
        parse: Any = parse_days if self.is_duration else parse_number
        if self.kind == "date":
            # Where the training rows did not show the order, these rows may.
            order = is_day_first(texts) if self.day_first is None else self.day_first
            parse = partial(parse_date, day_first=order)
        found = [np.nan if text.lower() in GAPS else parse(text) for text in texts]
        if None in found:
            kind = "duration" if self.is_duration else self.kind
            raise _unreadable(self.name, kind, texts[found.index(None)])
        return np.array(found, np.float64)

    def codes(self, series: Any) -> IntArray:
        assert self.levels is not None
        return self.levels.codes(read_feature(self.name, series))

    def texts(self, series: Any) -> Any:
        feature = read_feature(self.name, series)
        texts = np.array([*map(as_text, feature.values), ""], dtype=object)
        return texts[feature.indices]


def learn_feature(
    name: Any, series: Any, y: IntArray, *, is_text: bool
) -> FeatureReader:
    """``is_text`` says that the user gave it as a sequence of texts."""
    feature = read_feature(name, series)
    reader = _learn_kind(feature, series, y, is_text)
    reader.typical, reader.typical_cell = _typical(reader, feature)
    return reader


def _typical(reader: FeatureReader, feature: Feature) -> tuple[float, Any]:
    """The lower median or the commonest level, as read and as given. Text is empty."""
    if reader.kind == "text":
        return float(reader.codes(np.array([""], dtype=object))[0]), ""
    # A gap comes last, which is where MISSING points.
    places = np.append(np.arange(len(feature.values)), MISSING)
    counts = np.bincount(feature.indices % len(places), minlength=len(places))
    read: Any = np.full(len(places), np.nan)
    if reader.kind in ("number", "date"):
        read[:-1] = reader.numbers(feature.values)
        order = np.argsort(read)
        n_present = counts[~np.isnan(read)].sum()
        is_mostly_gaps = 2 * n_present < counts.sum()
        middle = np.searchsorted(np.cumsum(counts[order]), n_present / 2)
        at = order[-1 if is_mostly_gaps else middle]
    elif reader.levels is not None:
        read = reader.levels.codes(feature._replace(indices=places))
        at = np.argmax(counts * (read == COMMONEST))
    else:
        at = np.argmax(counts)
    if places[at] == MISSING:
        return float(read[at]), None
    if feature.values.dtype.kind in "mM":
        return float(read[at]), feature.values[[at]]
    cell = feature.values[[at]].tolist()[0]
    # Any other object might not be safe to load.
    cell = as_builtin(cell)
    is_plain = type(cell) in (str, bool, int, float)
    return float(read[at]), cell if is_plain else format_value(cell)


def _learn_kind(
    feature: Feature, series: Any, y: IntArray, is_text: bool
) -> FeatureReader:
    name, is_declared = feature.name, is_categorical(series)
    reader = None if is_text or is_declared else _as_quantity(feature)
    if reader is not None:
        is_informative = _is_informative(reader, series)
        return reader if is_informative else FeatureReader(name, "ignored")

    kind = "text" if is_text else "category" if is_declared else _kind_of_text(feature)
    if kind != "ignored":
        levels = Levels.learn(feature, y, _LEAST_ROWS[kind])
        is_varied = (
            n_meanings(feature) > 0 if kind == "text" else np.ptp(levels.codes(feature))
        )
        if is_varied:
            return FeatureReader(name, kind, levels)
    return FeatureReader(name, "ignored")


def _is_informative(reader: FeatureReader, series: Any) -> bool:
    values = reader.numbers(series)
    if reader.kind == "number" and _numbers_the_rows(reader.name, values):
        return False
    is_finite = np.isfinite(values)
    # Whether a value is missing or infinite can tell as much as its size.
    if len(np.unique(np.where(is_finite, 0, values))) > 1:
        return True
    return bool(is_finite.all() and varies(values))


def _numbers_the_rows(name: Any, values: FloatArray) -> bool:
    """Whether it is a row number or an id, which would give away sorted labels.

    The name must say so, because a year or a price may also differ in every row.
    """
    name = str(name).strip()
    is_index = _SAVED_INDEX.fullmatch(name) is not None
    if not (is_index or _ID_NAME.fullmatch(name)):
        return False
    distinct = np.unique(values[np.isfinite(values)])
    are_whole = np.array_equal(distinct, np.floor(distinct))
    return are_whole and (is_index or len(distinct) >= _ID_SHARE * len(values))


def _as_quantity(feature: Feature) -> FeatureReader | None:
    """The reader of a number or a date, if the feature is either."""
    name, values = feature.name, feature.values
    if values.dtype != object:
        kind: Kind = "date" if values.dtype.kind == "M" else "number"
        return FeatureReader(name, kind, is_duration=values.dtype.kind == "m")
    texts = [format_value(value).strip() for value in values]
    texts = [text for text in texts if text.lower() not in GAPS]
    if not texts:
        return None
    if _are_read_by(parse_number, texts):
        return FeatureReader(name, "number")
    if _are_read_by(parse_days, texts):
        return FeatureReader(name, "number", is_duration=True)

    def is_date(text: str) -> Any:
        return parse_date(text, True) or parse_date(text, False)

    if _are_read_by(is_date, texts):
        return FeatureReader(name, "date", day_first=is_day_first(texts))
    if all(map(is_formatted_amount, texts)):
        stray = next(text for text in texts if parse_number(text) is None)
        raise _unreadable(name, "number", stray)
    return None


def _are_read_by(parse: Callable[[str], Any], texts: list[str]) -> bool:
    """Whether all, or nearly all of many, can be parsed. Some of them tell."""
    are_read = [parse(texts[i]) is not None for i in sample_of(np.arange(len(texts)))]
    n_read = sum(are_read)
    return all(are_read) or (n_read > _MANY_VALUES and n_read >= 0.9 * len(are_read))


def _kind_of_text(feature: Feature) -> Kind:
    n_distinct, n_present = n_meanings(feature), np.sum(feature.indices != MISSING)
    if not n_distinct:
        return "ignored"
    some = feature.values[sample_of(np.arange(len(feature.values)), 1000)]
    if np.mean([len(_WORD.findall(format_value(value))) for value in some]) >= 1.5:
        return "text" if n_distinct > min(_MOST_LEVELS, n_present / 2) else "category"
    return "ignored" if n_distinct >= _ID_SHARE * len(feature.indices) else "category"


def _unreadable(name: Any, kind: str, text: str) -> ValueError:
    advice = (
        "Correct it, or make it a gap. If the values are levels, give the feature a "
        "categorical type before fitting."
    )
    if kind == "number" and is_formatted_amount(text):
        advice = (
            "Remove any currency or percent sign, and tell read_csv the decimal and "
            "thousands marks. If the values are levels, give the feature a categorical "
            "type before fitting."
        )
    if kind == "date" and has_day_or_month_first(text):
        advice = (
            "Its day and month could be either way round, or are not in the order of "
            "the training rows. Convert the feature to a date type, naming the format."
        )
    return ValueError(
        f"The feature {name!r} holds {kind}s, but {text!r} cannot be read as one. "
        + advice
    )
