"""A class for each way to read a feature. A feature takes the first that fits it."""

import numpy as np

from ..._runtime.ranges import varies
from ..._runtime.types import FloatArray, IntArray
from ..cells import Cells
from ..table import Views
from .base import FeatureReader, Kind
from .category import Category
from .date import Date
from .ignored import Counter, Identifier, Ignored, Uninformative
from .number import Duration, Number
from .text import Text
from .vector import Vector

_GUESSES = (Vector, Date, Duration, Counter, Number, Text, Identifier, Category)
#: What a user can ask for.
KINDS: dict[Kind, type[FeatureReader]] = {
    each.kind: each for each in (Number, Category, Date, Text, Vector, Ignored)
}


def guess_reader(cells: Cells, y: IntArray) -> tuple[FeatureReader, Views]:
    """A feature's reader, and its views of the training rows."""
    reader = next(each for each in _GUESSES if each.fits(cells, y)).learn(cells, y)
    views = reader.read(cells)
    if isinstance(reader, Ignored) or tell_rows_apart(views):
        return reader, views
    return Uninformative.learn(cells, y), Views()


def stated_reader(cells: Cells, y: IntArray, kind: Kind) -> tuple[FeatureReader, Views]:
    """The same for a feature whose kind is known."""
    is_duration = kind == "number" and Duration.fits(cells, y)
    reader = (Duration if is_duration else KINDS[kind]).learn(cells, y)
    views = reader.read(cells)
    if not np.all(views.is_gap):
        return reader, views
    if cells.n_present:
        raise ValueError(
            f"feature_kinds gives {cells.name!r} as {kind!r}, but none of its values, "
            f"such as {cells.some_texts[0][:80]!r}, can be read as one."
        )
    return Uninformative.learn(cells, y), Views()


def tell_rows_apart(views: Views) -> bool:
    are_codes_varied = any(np.ptp(codes) for codes in views.codes)
    return bool(views.texts) or are_codes_varied or any(map(_vary, views.numbers))


def _vary(numbers: FloatArray) -> bool:
    is_finite = np.isfinite(numbers)
    if is_finite.all():
        return bool(varies(numbers))
    # Whether a value is missing or infinite can tell as much as its size.
    return len(np.unique(np.where(is_finite, 0, numbers))) > 1
