import warnings
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeClassifier, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB

import sklearn_ecoc as ecoc
from sklearn_ecoc import LossDecodedClassifier, inspection, metrics
from sklearn_ecoc.descriptive import AssociationRules, SubgroupDiscovery


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
@pytest.mark.parametrize(
    ("labels", "container", "kind"),
    [
        (["a", "b", "c"], list, "U"),
        (["a", "b", "c"], pd.Series, "O"),
        (["a", "b", "c"], pl.Series, "UO"),
        (["a", "b", "c"], lambda y: pd.Categorical(y, ["c", "unused", "a", "b"]), "O"),
        ([False, True], np.array, "b"),
        ([False, True], lambda y: pd.Series(y, dtype="boolean"), "b"),
        ([-7, 0, 2**62 + 1], np.array, "i"),
        ([-7, 0, 2**62 + 1], lambda y: pd.Series(y, dtype="Int64"), "i"),
        ([1, 2, 3], lambda y: np.array(y, np.uint8)[:, None], "u"),
        ([1, 2, 3], pd.DataFrame, "i"),
        ([-1.0, 2.0, 5.0], np.array, "f"),
    ],
)
def test_labels_that_sort_alike_give_the_same_model(
    quick_wrapper, labels, container, kind, blobs
):
    X, y = blobs[0], blobs[1] % len(labels)
    expected = quick_wrapper(RidgeClassifier()).fit(X, y)
    model = quick_wrapper(RidgeClassifier()).fit(X, container([labels[i] for i in y]))
    assert model.classes_.tolist() == labels
    assert model.predict(X).dtype.kind in kind
    assert_array_equal(model.predict(X), model.classes_[expected.predict(X)])
    assert_allclose(model.decision_function(X), expected.decision_function(X))


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a"] * 4, r"only one class, \['a'\]"),
        ([0, 1, np.nan, 1], "NaN"),
        (["a", "b", np.nan, "b"], "missing label.*row 2"),
        (["a", "b", None, "b"], "missing label.*row 2"),
        (["a", "b", 1, "b"], r"types \['int', 'str'\]"),
        (pd.Series(["a", "b", None, "b"], dtype="string"), "missing label"),
        (pd.Series([0, 1, None, 1], dtype="Int64"), "NaN"),
        ([0, 1, 2, 2.5], "continuous value 2.5"),
        ([0, 1, 2, np.inf], "continuous value inf"),
        (np.arange(8).reshape(4, 2), "several outputs"),
        (sparse.eye(4), "several labels"),
        ([0, 1, 0], "4 and 3"),
        (np.array([], dtype=object), "0 samples"),
        (None, "y is None"),
    ],
)
def test_bad_labels_are_refused(any_wrapper, y, message):
    with pytest.raises(ValueError, match=message):
        any_wrapper(RidgeClassifier()).fit(np.eye(4), y)


Y = np.arange(60) % 3
X = np.eye(3)[Y] + np.random.RandomState(0).normal(scale=0.6, size=(60, 3))
CLUSTERER = KMeans(3, n_init=1, random_state=0).fit(X)
DAYS = [date(2020, 1, day) for day in (1, 2, 3)]
TIMES = [datetime(2020, 1, 1, hour) for hour in (0, 1, 2)]
IDS = [2**62 + 1, 2**62 + 2, 2**62 + 3]
TEXTS = ["a", "b", "c"]


def series(dtype):
    return lambda y: pd.Series(y, dtype=dtype)


# Three sorted classes, and what holds them.
KINDS = {
    "long text": (["a", "b" * 100, "c"], list),
    "StringDType": (TEXTS, lambda y: np.array(y, dtype="T")),
    "polars text": (TEXTS, pl.Series),
    "Arrow text": (TEXTS, pa.array),
    "bytes": ([b"a", b"b", b"c"], np.array),
    "identifiers": (IDS, series("Int64")),
    "huge integers": ([-1, 2**63 + 1, 2**63 + 2], list),
    "decimals": (list(map(Decimal, IDS)), list),
    "dates": (DAYS, list),
    "polars dates": (DAYS, pl.Series),
    "nanoseconds": (TIMES, series("M8[ns]")),
    "zoned times": ([time.replace(tzinfo=UTC) for time in TIMES], pd.Series),
    "durations": (list(map(timedelta, (1, 2, 3))), series("m8[ns]")),
    "periods": (list(pd.period_range("2020", periods=3, freq="M")), pd.Series),
    "intervals": (
        list(pd.interval_range(8, 11)),
        lambda y: pd.cut([interval.mid for interval in y], [8, 9, 10, 11]),
    ),
}


def fitted(y, wrapper=LossDecodedClassifier):
    return wrapper(GaussianNB()).fit(X, y)


def uses_of_labels(y, last):
    """A call of everything public that takes labels; ``last`` is the last class."""
    two_folds = {"estimator": GaussianNB(), "cv": 2}
    classifiers = [
        ecoc.OutputCodeClassifier(GaussianNB()),
        ecoc.LossDecodedClassifier(GaussianNB(), code="ordered_ovr"),
        ecoc.CoverageCountProbaClassifier(**two_folds),
        ecoc.CoupledProbaClassifier(**two_folds),
        ecoc.StackedCodeClassifier(**two_folds),
        ecoc.ReweightedArgmax(**two_folds),
        ecoc.ReweightedArgmax(LossDecodedClassifier(GaussianNB()), cv=2),
    ]
    calls = [lambda model=model: model.fit(X, y).score(X, y) for model in classifiers]
    calls += [
        lambda metric=metric: metric(y, X)
        for metric in (
            metrics.auc_matrix,
            metrics.auc_mu_score,
            metrics.multiclass_auc_interval,
            metrics.multiclass_auc_score,
        )
    ]
    calls += [
        lambda metric=metric: metric(y, Y // 2, noise_label=last)
        for metric in (
            metrics.clustering_f_score,
            metrics.pair_counts,
            metrics.rand_index_score,
        )
    ]
    return [
        *calls,
        lambda: LossDecodedClassifier(GaussianNB()).partial_fit(X, y, y).score(X, y),
        lambda: metrics.compare_multiclass_auc(y, X, X**2),
        lambda: metrics.pairwise_precision_recall(y, fitted(y).predict(X)),
        lambda: metrics.constraint_counts(y, must_link=[(0, 3)], cannot_link=[(0, 1)]),
        lambda: metrics.within_cluster_scatter(X, y),
        lambda: metrics.MulticlassAUCScorer()(fitted(y), X, y),
        lambda: metrics.RandIndexScorer()(CLUSTERER, X, y),
        lambda: metrics.ClusteringFScorer()(CLUSTERER, X, y),
        lambda: SubgroupDiscovery(target=last).fit(X, y).subgroups_,
        lambda: inspection.column_report(fitted(y), X, y)["auc"],
        lambda: inspection.explain_prediction(fitted(y), X, versus=last).contributions,
        lambda: inspection.bias_variance_decomposition(
            GaussianNB(), X, y, X, y, n_rounds=3, random_state=0
        ),
        lambda: inspection.AUCMatrixDisplay.from_estimator(fitted(y), X, y).auc_matrix,
        lambda: bool(inspection.CodeBookDisplay.from_estimator(fitted(y), X, y)),
        lambda: bool(inspection.SimplexDisplay.from_estimator(fitted(y), X, y)),
    ]


@pytest.fixture(scope="module")
def results_for_integers():
    return [call() for call in uses_of_labels(Y, 2)]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_label_works_everywhere(kind, results_for_integers):
    classes, container = KINDS[kind]
    y = container([classes[i] for i in Y])
    results = [call() for call in uses_of_labels(y, classes[2])]
    assert_equal(results, results_for_integers)


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (["a", "b", None], r"has a missing label \(None or NaN\) in row 2"),
        ([*DAYS[:2], pd.NaT], r"has a missing label \(None or NaN\) in row 2"),
        ([0, 1, 2.5], "has the continuous value 2.5"),
        (["a", "b", 1], r"has labels of types \['int', 'str'\]"),
        ([{}, {1: 1}, {2: 2}], r"has labels of types \['dict'\]"),
        ([0j, 1j, 2j], r"has labels of types \['complex'\]"),
    ],
)
def test_other_labels_are_refused_everywhere_in_the_same_words(classes, message):
    for call in uses_of_labels([classes[i] for i in Y], classes[0]):
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("head", [lambda label: label, str])
def test_a_score_frame_is_matched_by_its_header(kind, head):
    classes, container = KINDS[kind]
    header = pd.Index([head(classes[i]) for i in (2, 0, 1)], dtype=object)
    frame = pd.DataFrame(np.eye(3)[Y][:, [2, 0, 1]], columns=header)
    assert metrics.multiclass_auc_score(container([classes[i] for i in Y]), frame) == 1


def test_dates_match_in_any_unit_and_a_partial_match_is_refused():
    y = [DAYS[i] for i in Y]
    frame = pd.DataFrame(np.eye(3)[Y], columns=pd.to_datetime(DAYS)).iloc[:, ::-1]
    assert metrics.multiclass_auc_score(y, frame) == 1
    assert fitted(y).score(X, np.array(y, "M8[ns]")) == fitted(Y).score(X, Y)
    with pytest.raises(ValueError, match="only partly matches"):
        metrics.multiclass_auc_score(y, frame.shift(1, freq="D", axis=1))


def test_score_counts_an_unseen_class_as_wrong_but_refuses_another_type():
    assert fitted(Y).score(X, Y + 3) == 0
    with pytest.raises(ValueError, match=r"types \['int', 'str'\]"):
        fitted(Y).score(X, Y.astype(str))


LEVELS = ["low", "mid", "high"]


def dictionary(numbers, levels=LEVELS):
    return pa.DictionaryArray.from_arrays(numbers, levels, ordered=True)


@pytest.mark.parametrize(
    "y",
    [
        dictionary(Y),
        pa.chunked_array([dictionary(Y[:9]), dictionary(Y[9:])]),
        pd.Series(pd.arrays.ArrowExtensionArray(dictionary(Y))),
        pd.Categorical.from_codes(Y, LEVELS, ordered=True),
        pd.Categorical.from_codes(
            Y, pd.Index(TIMES, "M8[ns]")[[1, 2, 0]], ordered=True
        ),
        pl.Series([LEVELS[i] for i in Y], dtype=pl.Enum(LEVELS)),
    ],
    ids=lambda y: type(y).__name__,
)
def test_an_ordinal_code_follows_the_stated_order(y):
    model = LossDecodedClassifier(GaussianNB(), code="ordinal")
    expected = model.fit(X, Y).code_book_[[2, 0, 1]]
    assert_array_equal(model.fit(X, y).code_book_, expected)
    wrapped = ecoc.ReweightedArgmax(model, cv=2).fit(X, y)
    assert_array_equal(wrapped.estimator_.code_book_, expected)
    ecoc.ReweightedArgmax(GaussianNB(), cv=2).fit(X, y)


def test_chunks_may_lack_levels_but_not_disagree_on_their_order():
    y = pa.chunked_array([dictionary([0], ["low", "high"]), dictionary(Y[1:])])
    model = LossDecodedClassifier(GaussianNB(), code="ordinal")
    expected = model.fit(X, Y).code_book_[[2, 0, 1]]
    assert_array_equal(model.fit(X, y).code_book_, expected)
    y = pa.chunked_array([dictionary(Y[:30]), dictionary(Y[30:], LEVELS[::-1])])
    with pytest.raises(ValueError, match="disagree on the order"):
        fitted(y)


@pytest.mark.parametrize(
    ("frame", "ids"),
    [
        (lambda c: pd.DataFrame({"id": pd.array(c, "Int64")}), IDS),
        (lambda c: pd.DataFrame({"id": pd.array(c, "int64[pyarrow]")}), IDS),
        (lambda c: pd.DataFrame({"id": pd.Categorical(c, IDS)}), IDS),
        (lambda c: pl.DataFrame({"id": c}), IDS),
        (lambda c: pl.DataFrame({"id": c}), list(map(Decimal, IDS))),
        (lambda c: pl.DataFrame({"id": c}, {"id": pl.UInt64}), [1, 2**63, 2**63 + 1]),
        (lambda c: pl.DataFrame({"id": c}, {"id": pl.Int128}), [1, 2**70, 2**70 + 1]),
    ],
)
@pytest.mark.filterwarnings("ignore:X holds numbers")
def test_long_identifiers_beside_a_gap_stay_apart(frame, ids):
    table, y = frame([*ids * 20, None]), np.append(Y == 1, False)
    rules = AssociationRules(min_support=0.1).fit(table)
    assert set(rules.itemsets_) == {frozenset([f"id={value}"]) for value in ids}
    model = SubgroupDiscovery(target=True).fit(table, y)
    assert_array_equal(model.transform(table)[:, 0], y)


def test_one_long_text_does_not_widen_every_row(under_memory_cap):
    # Padded to the longest, these texts would take 8 GB.
    under_memory_cap("""
        import numpy as np, polars as pl
        from sklearn.naive_bayes import GaussianNB
        from sklearn_ecoc import ReweightedArgmax, descriptive, metrics
        texts = ["a", "b"] * 9_999 + ["c" * 100_000] * 2
        X = np.random.RandomState(0).rand(len(texts), 3)
        for y in (texts, pl.Series(texts)):
            ReweightedArgmax(GaussianNB(), cv=2).fit(X, y).score(X, y)
            metrics.multiclass_auc_score(y, X)
            metrics.pairwise_precision_recall(y, y)
            metrics.rand_index_score(y, y)
        for table in ([[text] for text in texts], pl.DataFrame({"text": texts})):
            descriptive.SubgroupDiscovery().fit(table, texts).transform(table)
            descriptive.AssociationRules().fit(table)
    """)


@pytest.mark.parametrize("kind", ["nanoseconds", "dates", "bytes", "huge integers"])
def test_parameters_may_name_classes_of_any_kind(kind, blobs):
    def scores(classes, container):
        X, y = blobs[0], container([classes[i] for i in blobs[1] % 3])
        ridge = RidgeClassifier(class_weight={classes[1]: 5})
        code = dict(zip(classes, [[1, 0], [-1, 1], [-1, -1]], strict=True))
        costs = {
            a: {b: abs(i - j) for j, b in enumerate(classes)}
            for i, a in enumerate(classes)
        }
        inner = ecoc.LossDecodedClassifier(ridge, code=code)
        rules = [
            ecoc.ReweightedArgmax(inner, cost_matrix=costs, cv=2),
            ecoc.ReweightedArgmax(inner, scoring="f1_weighted", cv=2),
        ]
        return [rule.fit(X[:40], y[:40]).decision_function(X) for rule in rules]

    assert_allclose(scores(*KINDS[kind]), scores([0, 1, 2], list))


@pytest.mark.filterwarnings("error:The number of unique classes")
@pytest.mark.parametrize("label", [int, float, "row {}".format])
def test_row_numbers_as_labels_warn_before_any_fit(any_classifier, label):
    # No estimator could be fitted to this X.
    X, y = np.full((30, 2), np.inf), list(map(label, range(30)))
    with pytest.raises(UserWarning, match=r"greater than 50%.*30 in 30 rows"):
        any_classifier().fit(X, y)


def test_two_rows_of_each_class_and_a_varied_batch_do_not_warn():
    X, model = np.eye(22), LossDecodedClassifier(SGDClassifier(), code="ovr")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "The number of unique classes")
        assert len(model.partial_fit(X, range(22), range(22)).classes_) == 22
        assert len(model.fit(X, np.arange(22) // 2).classes_) == 11


@pytest.mark.filterwarnings("ignore:Label not 2 is present in all")
def test_the_advice_for_several_labels_works(any_classifier, iris):
    X = iris[0]
    Y = np.column_stack([X[:, 0] > 0, X[:, 2] > 0, np.zeros(len(X))]).astype(int)
    sets = [set(np.flatnonzero(row)) for row in Y]
    for y in (Y, pd.DataFrame(Y > 0), sparse.csr_array(Y), sets, list(map(list, sets))):
        with pytest.raises(ValueError, match="in OneVsRestClassifier"):
            any_classifier().fit(X, y)
    predicted = OneVsRestClassifier(any_classifier()).fit(X, Y).predict(X)
    assert np.all(np.mean(predicted == Y, axis=0) >= [0.9, 0.9, 1])


@pytest.mark.parametrize("slip", ["CAT", "cat "])
def test_a_label_in_another_spelling_warns(any_classifier, iris, slip):
    X, y = iris[0], iris[1].astype(object)
    y[y.tolist().index("cat")] = slip
    with pytest.warns(UserWarning, match=f"{slip!r} in 1 row.* and 'cat' in 49"):
        any_classifier().fit(X, y)


@pytest.mark.filterwarnings("error")
def test_two_common_labels_may_differ_in_case(iris):
    y = np.where(iris[1] == "dog", "CAT", iris[1])
    model = LossDecodedClassifier(RidgeClassifier()).fit(iris[0], y)
    assert model.classes_.tolist() == ["CAT", "cat", "fox"]
