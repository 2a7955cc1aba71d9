"""Small statistical tests of what a feature is. None depends on the rows' order."""

import re

import numpy as np
from scipy import sparse
from scipy.stats import binom, poisson
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.naive_bayes import MultinomialNB

from .._runtime.types import FloatArray, IntArray, Name

#: An id is distinct in at least this share of the rows: some may be empty or repeated.
ID_SHARE = 0.9
#: Numbers that count up with at most so many rows each are ignored. With more, up to
#: the second limit, each names something that is worth knowing as a level.
ROWS_OF_A_COUNT, ROWS_OF_A_NAME = 4, 20

# What pandas, polars and Arrow call an index that was saved without a name.
_SAVED_INDEX = re.compile(r"|Unnamed: 0(\.\d+)*|__index_level_\d+__")
_ID_NAME = re.compile(r"(?i:index|row[ _]?(nr|number)?|(.*[ _.])?id)|.*[a-z]I[Dd]")
# The distinct values that it takes to tell a counter, and to tell codes.
_FEWEST_COUNTED, _FEWEST_CODES = 50, 10
# A table has many features, and each is put to these tests.
_SIGNIFICANCE = 1e-5
# Codes must agree more by so many standard errors, and by this share of the rows.
_LEAST_ERRORS, _LEAST_AGREEMENT = 4, 0.02
_N_STRINGS, _N_CHARACTERS, _N_FOLDS = 2000, 200, 4


def is_counter(name: Name, numbers: FloatArray, most_rows: int) -> bool:
    """Whether the numbers are an id, or count with at most so many rows each."""
    return _is_named_as_id(name, numbers) or 0 < _rows_per_count(numbers) <= most_rows


def _is_named_as_id(name: Name, numbers: FloatArray) -> bool:
    """Whether it is a saved index, or distinct whole numbers that are called an id."""
    name = str(name).strip()
    is_index = _SAVED_INDEX.fullmatch(name) is not None
    if not (is_index or _ID_NAME.fullmatch(name)) or not _are_whole(numbers):
        return False
    n_distinct = len(np.unique(numbers[np.isfinite(numbers)]))
    return n_distinct >= (1 if is_index else ID_SHARE * len(numbers))


def _rows_per_count(numbers: FloatArray) -> int:
    """How many rows share a value if the numbers count something, and else 0.

    Measured numbers that lie so close together would pile up here and there by chance.
    Counted ones do not, even in a random part of the rows.
    """
    is_whole = np.isfinite(numbers) & (numbers == np.floor(numbers))
    values, counts = np.unique(numbers[is_whole], return_counts=True)
    if (
        len(values) < _FEWEST_COUNTED
        or is_whole.mean() < ID_SHARE * np.isfinite(numbers).mean()
    ):
        return 0
    # Quantiles, since a few values may be stray and a few rows pasted twice.
    low, high = np.quantile(values / 0.9, [0.05, 0.95])
    span, most = high - low + 1, np.quantile(counts, 0.95, method="higher")
    n_even = np.minimum(counts, most).sum()
    if n_even < ID_SHARE * counts.sum():  # as where most rows are 0
        return 0
    expected, found = span * poisson.sf(most, n_even / span), np.sum(counts > most)
    is_even = 3 * found < expected and poisson.cdf(found, expected) < _SIGNIFICANCE
    return int(most) if is_even else 0


def act_as_codes(numbers: FloatArray, y: IntArray) -> bool:
    """Whether rows of one whole number agree in class more than with the next.

    So do those of a coarse measurement, but there the order says more than the value.
    """
    if not _are_whole(numbers):
        return False
    is_present = np.isfinite(numbers)
    _, places, sizes = np.unique(
        numbers[is_present], return_inverse=True, return_counts=True
    )
    if np.sum(sizes > 1) < _FEWEST_CODES:
        return False
    shares = sparse.csr_array((1 / sizes[places], (places, y[is_present])))
    with_next = (shares[:-1] * shares[1:]).sum(axis=1)
    with_neighbours = np.convolve(np.pad(with_next, 1, "edge"), [0.5, 0.5], "valid")
    # Two different rows of one value.
    with_own = (sizes * (shares * shares).sum(axis=1) - 1) / np.maximum(sizes - 1, 1)
    gains = (with_own - with_neighbours)[sizes > 1]
    noise = _LEAST_ERRORS * gains.std() / np.sqrt(len(gains) - 1)
    by_chance = np.sum(shares.mean(axis=0) ** 2)
    gain_of_order = with_neighbours[sizes > 1].mean() - by_chance
    return bool(gains.mean() > max(noise, gain_of_order, _LEAST_AGREEMENT))


def characters_tell(texts: list[str], y: IntArray, hashes: IntArray) -> bool:
    """Whether naive Bayes on runs of three characters beats chance on new texts.

    Each row's hash picks its fold, so that copies share one, in any order of the rows.
    """
    rows = np.lexsort((y, hashes))[:_N_STRINGS]
    folds, y = hashes[rows] % _N_FOLDS, y[rows]
    if len(np.unique(y)) < 2 or len(np.unique(folds)) < 2:
        return False
    X = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=(3, 3),
        n_features=2**12,
        alternate_sign=False,
        norm=None,
    ).transform([texts[row][:_N_CHARACTERS].encode(errors="replace") for row in rows])
    guesses = np.empty_like(y)
    for fold in np.unique(folds):
        bayes = MultinomialNB(fit_prior=False).fit(X[folds != fold], y[folds != fold])
        guesses[folds == fold] = bayes.predict(X[folds == fold])
    chance = np.mean(np.bincount(y)[guesses]) / len(y)
    return bool(binom.sf(np.sum(guesses == y) - 1, len(y), chance) < _SIGNIFICANCE)


def _are_whole(numbers: FloatArray) -> bool:
    return not np.any(numbers != np.floor(numbers), where=np.isfinite(numbers))
