"""No one cell stops a fit, and a row reads alike in any batch."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from sklearn_ecoc import BlendedClassifier, TableEncoder

N = 60
Y = np.arange(N) % 3
_rng = np.random.default_rng(0)
_sizes = _rng.lognormal(5 + Y, 1).round(2)
_days = pd.Timestamp("2023-01-01") + pd.to_timedelta(_rng.integers(9000, size=N), "h")
_words = [
    _rng.choice(["late", "lost", "thanks", "café", "遅い"], 4).tolist() for _ in Y
]
FEATURES = {
    "number": _sizes,
    "dollars": [f"${v:,.2f}" for v in _sizes],
    "comma": [f"{v} kg".replace(".", ",") for v in _sizes],
    "codes": [f"{'V' * (i % 5 == 0)}{i % 20}" for i in range(N)],
    "truth": Y > 0,
    "yes": np.array(["Y", "n", "yes"])[Y],
    "date": _days,
    "zoned": _days.strftime("%Y-%m-%d %H:%M UTC"),
    "day first": _days.strftime("%d/%m/%y"),
    "in words": _days.strftime("%d %b %Y"),
    "time": _days.strftime("%I:%M %p"),
    "duration": _days - _days.min(),
    "category": np.array(["red", "Green", None])[Y],
    "text": [*map(" ".join, _words)],
    "tags": _words,
    "url": [f"https://{'abc'[c] * 4}.com/{_rng.bytes(4).hex()}" for c in Y],
    "vector": list(_rng.normal(size=(N, 3))),
    "json": [json.dumps(row) for row in _rng.normal(size=(N, 3)).tolist()],
    "counter": range(N),
    "empty": [None] * N,
}
STRAYS = st.one_of(
    st.text(max_size=30),
    st.text("0123456789.,-/: $()eE[]|TZ+", max_size=14),
    st.from_regex(
        r"(\d{1,4}[-/. ])?(Mar|may|12)[-/. ]\d{1,4}( \d\d?:\d\d ?(PM|EST|\+99)?)?",
        fullmatch=True,
    ),
    st.sampled_from(
        ["inf", "-1e308", "1e999", "0001-01-01", "9999-12-31", "[1e308, -1e308, nan]"]
    ),
)


@st.composite
def tables(draw):
    names = draw(
        st.lists(st.sampled_from([*FEATURES]), min_size=1, max_size=4, unique=True)
    )
    X = pd.DataFrame({name: FEATURES[name] for name in names}).assign(size=_sizes)
    X[names[0]] = X[names[0]].astype(object)
    X.at[draw(st.integers(0, N - 1)), names[0]] = draw(STRAYS)
    return X


def check(model, method, X, rows):
    # No feature here is ambiguous, and one cell must not make it so.
    model.fit(X, Y)
    whole, batch = (sparse.csr_array(method(x)).toarray() for x in (X, X.iloc[rows]))
    assert np.isfinite(whole).all()
    assert_allclose(batch, whole[rows], atol=1e-4)


BATCHES = st.lists(st.integers(0, N - 1), min_size=1, max_size=5)


@settings(max_examples=100)
@given(tables(), BATCHES)
def test_the_encoder_takes_any_cell(X, rows):
    encoder = TableEncoder()
    check(encoder, encoder.transform, X, rows)


@pytest.mark.usefixtures("few_trees")
def test_the_blend_takes_any_cell():
    @settings(max_examples=20)
    @given(tables(), BATCHES)
    def run(X, rows):
        model = BlendedClassifier(cv=2, random_state=0)
        check(model, model.predict_proba, X, rows)

    run()
