import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression

from sklearn_ecoc import BlendedClassifier, LossDecodedClassifier, MinimumCostClassifier
from sklearn_ecoc._inputs.classes.costs import read_costs

CLASSES = np.array(["cat", "dog"])
FRAME = pd.DataFrame(
    np.arange(12).reshape(3, 4), ["dog", "owl", "cat"], ["ask", "owl", "dog", "cat"]
)


@pytest.mark.parametrize(
    "table",
    [FRAME, FRAME.astype("Int64"), FRAME.to_dict("index"), dict(FRAME.iterrows())],
    ids=["frame", "nullable", "dicts", "series"],
)
def test_unseen_classes_are_dropped_and_other_actions_come_last(table):
    costs, actions = read_costs(table, CLASSES)
    assert actions == ["cat", "dog", "ask"]
    assert_array_equal(costs, [[11, 10, 8], [3, 2, 0]])


def test_the_rows_of_a_dict_may_list_their_actions_in_any_order():
    table = {2: {2: 0, 1: 5, -1: 0.5}, 1: {-1: 0.25, 1: 0, 2: 3}}
    costs, actions = read_costs(table, np.array([1.0, 2.0]))
    assert actions == [1, 2, -1]
    assert_array_equal(costs, [[0, 3, 0.25], [5, 0, 0.5]])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FRAME.drop(index="cat"), r"rows of cost_matrix.*lack \['cat'\]"),
        (FRAME.drop(columns="dog"), r"columns of cost_matrix.*lack \['dog'\]"),
        (FRAME.rename({"owl": "dog"}), r"repeat the labels \['dog'\]"),
        (FRAME.replace(3, np.nan), "NaN"),
        ({"cat": {"dog": 1}, "dog": {"cat": 1}}, r"Row 'cat'.*lacks \['cat'\]"),
        ({"cat": [0, 1], "dog": [1, 0]}, "label its columns"),
        ({"cat": [0, 1], "dog": [1]}, "one length"),
        ({"cat": 1, "dog": 2}, "each class to a row"),
        ({}, "each class to a row"),
        (pl.DataFrame({"cat": [0, 1], "dog": [1, 0]}), "labelled rows"),
        (np.ones((2, 3)), r"shape \(2, 2\)"),
        ([["a", "b"], ["c", "d"]], "table of numbers"),
    ],
)
def test_bad_costs_are_refused(table, message):
    with pytest.raises(ValueError, match=message):
        read_costs(table, CLASSES)


def labelled_models(a, b, c):
    base, labels = LogisticRegression(), (a, b, c)
    costs = {i: {j: int(i != j) for j in labels} for i in labels}
    return [
        MinimumCostClassifier(base, cost_matrix=costs),
        MinimumCostClassifier(base, class_prior={a: 0.3, b: 0.3, c: 0.4}),
        LossDecodedClassifier(base, code={a: [1, 1], b: [-1, 1], c: [-1, -1]}),
        LossDecodedClassifier(LogisticRegression(class_weight={c: 2})),
        BlendedClassifier([("base", base)], class_weight={c: 2}),
    ]


@pytest.mark.parametrize("labels", [("cat", "dog", "fox"), (1, 2, 3)])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: VotingClassifier([("ours", model)]),
        lambda model: StackingClassifier([("ours", model)]),
        BaggingClassifier,
    ],
    ids=["voting", "stacking", "bagging"],
)
def test_the_error_says_that_a_wrapper_renumbered_the_classes(wrap, labels, iris):
    X, y = iris[0], np.array(labels)[np.unique(iris[1], return_inverse=True)[1]]
    for model in labelled_models(*labels):
        with pytest.raises(ValueError, match=r"wrapper has renumbered.*those numbers"):
            wrap(model).fit(X, y)


def test_classes_named_by_number_work_in_a_wrapper(iris):
    for model in labelled_models(0, 1, 2):
        assert VotingClassifier([("ours", model)]).fit(*iris).score(*iris) > 0.9


def test_a_misspelt_class_is_not_blamed_on_a_wrapper(iris):
    for model in labelled_models("cat", "dog", "fax"):
        with pytest.raises(ValueError, match="fax") as raised:
            model.fit(*iris)
        assert "renumbered" not in str(raised.value)
