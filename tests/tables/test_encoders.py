"""Encoders give finite matrices that keep what the table says."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_ecoc._tables.encoders import CodeEncoder, DenseEncoder, SparseEncoder
from sklearn_ecoc._tables.reader import TableReader


def reader_of(X):
    return TableReader.learn(X, np.arange(len(X)) % 2)[0].read


def test_skewed_numbers_are_standardised_in_order_with_tails_pulled_in():
    X = np.sort(np.random.default_rng(0).lognormal(0, 2, (500, 1)), axis=0)
    table = reader_of(X)(X)
    values = DenseEncoder.learn(table)(table)[:, 0]
    assert_allclose([values.mean(), values.std()], [0, 1], atol=1e-5)
    assert np.all(np.diff(values) >= 0)
    assert values.max() < (X.max() - X.mean()) / X.std()


def test_infinity_lies_beyond_the_numbers_and_a_gap_is_flagged():
    X = [[-np.inf], [1], [2], [3], [np.inf], [None]]
    table = reader_of(X)(X)
    values, flags = DenseEncoder.learn(table)(table).T
    assert np.isfinite(values).all()
    assert np.all(np.diff(values[:5]) > 0)
    assert_array_equal(flags, [0, 0, 0, 0, 0, 1])
    assert_array_equal(np.isfinite(CodeEncoder()(table)[:, 0]), 1 - flags)


def test_a_new_level_sets_no_indicator():
    X = [["a"]] * 3 + [["b"]] * 2
    read = reader_of(X)
    encoded = DenseEncoder.learn(read(X))(read([["a"], ["b"], ["c"]]))
    assert_array_equal(encoded, [[1, 0], [0, 1], [0, 0]])


def test_codes_fit_histogram_boosting():
    X = [[f"level{i % 300}"] for i in range(600)]
    assert set(CodeEncoder()(reader_of(X)(X))[:, 0]) == set(range(255))


def test_a_misspelled_text_stays_nearest_to_its_original():
    texts = ["parcel missing", "refund please", "great service"]
    read = reader_of(texts)
    encode = SparseEncoder.learn(read(texts), 2)
    assert (encode(read(texts)) @ encode(read(["Refnud plese"])).T).argmax() == 1


@pytest.mark.parametrize(
    "learn", [DenseEncoder.learn, lambda table: SparseEncoder.learn(table, 3)]
)
def test_a_row_is_encoded_alone_as_among_others(customers, learn):
    table = reader_of(customers)(customers)
    encode = learn(table)
    assert abs(encode(table[3:4]) - encode(table)[3:4]).max() < 1e-6
