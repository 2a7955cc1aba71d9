import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    cross_val_predict,
)
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from sklearn_ecoc import (
    AbstainingClassifier,
    BlendedClassifier,
    MinimumCostClassifier,
    ReweightedArgmax,
    inspection,
)

pytestmark = pytest.mark.usefixtures("few_trees")

blend = partial(BlendedClassifier, cv=2, random_state=0)
each_member = pytest.mark.parametrize(
    "member", ["subclasses", "forest", "boosting", "linear", "margin_boosting"]
)
BAYES = [("bayes", GaussianNB())]


def make_table(n, seed):
    """The colour tells "low" from the others, and the amount tells those apart."""
    rng, classes = np.random.default_rng(seed), np.arange(n) % 3
    X = pd.DataFrame(
        {
            "amount": np.exp(rng.normal(3.0 * (classes == 2), 0.4)),
            "colour": np.where(classes, rng.choice(["red", "green"], n), "blue"),
            "noise": np.where(rng.random(n) < 0.2, np.nan, rng.random(n)),
        }
    )
    return X, np.array(["low", "mid", "high"])[classes]


def make_texts(n, seed):
    rng, classes = np.random.default_rng(seed), np.arange(n) % 3
    filler = ["please", "my", "the", "today", "again", "help", "with", "about"]
    topics = np.array(["card", "loan", "refund"])[classes]
    return [" ".join([*rng.choice(filler, 4), topic]) for topic in topics], topics


(X, y), (X_NEW, Y_NEW) = make_table(120, 0), make_table(60, 1)
(TEXTS, TOPICS), (NEW_TEXTS, NEW_TOPICS) = make_texts(60, 0), make_texts(30, 1)


@pytest.fixture(scope="module")
def fitted():
    """With all its trees."""
    return blend().fit(X, y)


def test_a_mixed_table(fitted):
    assert fitted.score(X_NEW, Y_NEW) > 0.95
    assert log_loss(Y_NEW, fitted.predict_proba(X_NEW)) < 0.2
    assert fitted.feature_names_in_.tolist() == ["amount", "colour", "noise"]
    assert fitted.report_["member"] == ["subclasses", "forest", "boosting", "blend"]


@each_member
@pytest.mark.parametrize("size", [1, 2])
def test_a_tiny_class_is_kept_and_does_no_harm(member, size):
    model = blend([member]).fit(X, ["rare"] * size + list(y[size:]))
    assert model.classes_.tolist() == ["high", "low", "mid", "rare"]
    assert 0 < model.predict_proba(X_NEW)[:, 3].mean() < 0.1
    assert model.score(X_NEW, Y_NEW) > 0.9


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("n_rows", [2, 4])
@pytest.mark.parametrize("rows", [X, TEXTS], ids=["table", "texts"])
def test_all_classes_are_tiny(rows, n_rows):
    model = blend(cv=5).fit(rows[:n_rows], y[:n_rows])
    assert_allclose(model.predict_proba(rows).sum(axis=1), 1)
    assert model.score(rows[:n_rows], y[:n_rows]) > 0.7


@each_member
def test_two_classes(member):
    model = blend([member]).fit(X, y == "high")
    assert model.score(X_NEW, Y_NEW == "high") > 0.95
    logs = model.predict_log_proba(X_NEW)
    assert_allclose(model.decision_function(X_NEW), logs[:, 1] - logs[:, 0])


def test_a_table_of_categories_alone():
    cells = np.random.default_rng(0).choice(["a", "b", "c"], (200, 2))
    table, is_pair = pd.DataFrame(cells, columns=["p", "q"]), cells[:, 0] == cells[:, 1]
    model = blend().fit(table[:150], is_pair[:150])
    assert model.feature_kinds_ == {"p": "category", "q": "category"}
    assert model.score(table[150:], is_pair[150:]) == 1


def test_no_usable_feature():
    table = pd.DataFrame({"id": [f"u{i}x" for i in range(120)], "k": 1, "gap": None})
    with pytest.raises(ValueError, match=r"no usable feature.*'id', 'k', 'gap'"):
        blend().fit(table, y)


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, pl.Series])
def test_texts(container):
    model = blend().fit(container(TEXTS), TOPICS)
    assert model.feature_kinds_ == {0: "text"}
    assert model.report_["member"] == ["linear", "blend"]
    assert model.score(NEW_TEXTS, NEW_TOPICS) == 1
    with pytest.raises(ValueError, match="single text"):
        model.predict("my card")


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.coo_array])
def test_sparse_x(container):
    counter = CountVectorizer().fit(TEXTS)
    counts, new = (container(counter.transform(t)) for t in (TEXTS, NEW_TEXTS))
    model = blend().fit(counts, TOPICS)
    assert model.score(new, NEW_TOPICS) == 1
    assert_allclose(model.predict_proba(new.toarray()), model.predict_proba(new))
    with pytest.raises(ValueError, match="use 'linear'"):
        blend(["forest"]).fit(counts, TOPICS)


@pytest.mark.parametrize(
    "ordered",
    [
        pd.Categorical(y, ["low", "unused", "mid", "high"], ordered=True),
        pd.Series(pd.Categorical(y, ["low", "mid", "high"], True), range(120, 0, -1)),
        pl.Series(y, dtype=pl.Enum(["low", "mid", "high"])),
    ],
    ids=["categorical", "series", "enum"],
)
def test_ordered_classes(ordered):
    model = blend(["boosting"]).fit(X, ordered)
    assert model.classes_.tolist() == ["high", "low", "mid"]
    assert model.score(X_NEW, Y_NEW) > 0.95
    unordered = blend(["boosting"]).fit(X, y)
    assert not np.allclose(model.predict_proba(X), unordered.predict_proba(X))
    model.fit(X, ordered, sample_weight=1.0 * (y != "mid"))
    assert model.score(X_NEW, Y_NEW, Y_NEW != "mid") == 1


@each_member
def test_weights_settle_a_contradiction(member):
    twice, labels = pd.concat([X, X]), np.append(y, np.roll(y, 1))
    model = blend([member], cv=GroupKFold(2))
    model.fit(twice, labels, np.repeat([9, 1], 120), groups=np.arange(240) % 120)
    assert model.score(X_NEW, Y_NEW) > 0.9
    assert 0.7 < model.predict_proba(X_NEW).max(axis=1).mean() < 0.95


def test_weights_that_sum_to_one_are_no_less_evidence():
    expected = blend(["linear"]).fit(X, y).predict_proba(X_NEW)
    model = blend(["linear"]).fit(X, y, np.full(120, 1 / 120))
    assert_allclose(model.predict_proba(X_NEW), expected, atol=1e-4)


def test_a_row_without_weight_is_as_good_as_absent():
    fitted = blend().fit(X, y)
    junk = X[:30].assign(amount="unknown", colour="pink")
    table, labels = pd.concat([junk, X]), np.append(y[1:31], y)
    model = blend().fit(table, labels, np.repeat([0, 1], [30, 120]))
    assert_allclose(model.predict_proba(X_NEW), fitted.predict_proba(X_NEW), atol=1e-6)


@pytest.mark.parametrize("as_cv", [lambda cv: cv, lambda cv: list(cv.split())])
def test_the_users_folds_count_the_rows_without_weight(as_cv, iris):
    (X, y), folds = iris, np.arange(150) // 50
    has_weight = np.arange(150) % 4 > 0
    model = blend(BAYES, cv=as_cv(PredefinedSplit(folds))).fit(X, y, 1.0 * has_weight)
    without = blend(BAYES, cv=PredefinedSplit(folds[has_weight]))
    without.fit(X[has_weight], y[has_weight])
    assert_allclose(model.predict_proba(X), without.predict_proba(X))


def test_weights_are_not_kept_from_a_member(iris):
    with pytest.raises(ValueError, match="does not take sample_weight"):
        blend([("near", KNeighborsClassifier())]).fit(*iris, np.ones(150))


@pytest.fixture
def copies():
    """Four copies of each row, with random labels: only a leak can predict them."""
    rng, groups = np.random.default_rng(0), np.tile(np.arange(45), 4)
    return rng.random((45, 3))[groups], groups % 3, groups


def test_groups_stay_in_one_fold(copies):
    X, y, groups = copies
    leaky = blend(["forest"], cv=KFold(2, shuffle=True, random_state=0))
    assert leaky.fit(X, y).report_["accuracy"][0] > 0.7
    for cv in (2, GroupKFold(2)):
        model = blend(["forest"], cv=cv).fit(X, y, np.arange(180) > 0, groups)
        assert model.report_["accuracy"][0] < 0.6
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        blend().fit(X, y, np.arange(180) > 0, groups[1:])


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("cv", [2, GroupKFold(2)], ids=["number", "splitter"])
def test_groups_and_weights_arrive_through_other_estimators(routing, cv, copies):
    X, y, groups = copies
    model = blend([("tree", DecisionTreeClassifier())], cv=cv)
    params = {"groups": groups, "sample_weight": 1.0 + y}
    expected = clone(model).fit(X, y, **params).report_
    assert expected["accuracy"][0] < 0.7
    prefix = "" if routing else "blendedclassifier__"
    with config_context(enable_metadata_routing=routing):
        pipeline = make_pipeline("passthrough", model)
        pipeline.fit(X, y, **{prefix + name: v for name, v in params.items()})
        assert pipeline[-1].report_ == expected
        rule = ReweightedArgmax(model, cv=2).fit(X, y, **params)
        assert rule.estimator_.report_ == expected
        if routing:  # without it, a search keeps the groups for its own splitter
            model.set_score_request(sample_weight=True)
            grid = {"tree__max_depth": [None]}
            search = GridSearchCV(model, grid, cv=GroupKFold(2), error_score="raise")
            assert search.fit(X, y, **params).best_estimator_.report_ == expected


@pytest.mark.parametrize(
    ("class_weight", "factors"),
    [({"dog": 5}, [1, 5, 1]), ({"cat": 0}, [0, 1, 1]), ("balanced", [1, 1, 1 / 4])],
)
def test_class_weight_multiplies_the_probabilities(class_weight, factors, iris):
    X, y = iris
    weights = np.where(y == "fox", 4, 1)
    expected = blend(BAYES).fit(X, y, weights).predict_proba(X) * factors
    model = blend(BAYES, class_weight=class_weight).fit(X, y, weights)
    assert_allclose(model.predict_proba(X), expected / expected.sum(axis=1)[:, None])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"class_weight": "equal"}, "class_weight must be"),
        ({"class_weight": {"cow": 2}}, "cow"),
        ({"class_weight": {"cat": -1}}, "0 or more"),
        ({"estimators": []}, "estimators must be"),
        ({"estimators": GaussianNB()}, "estimators must be"),
        ({"estimators": ["trees"]}, "'forest'.*'trees'"),
        ({"estimators": [GaussianNB()]}, "pair"),
        ({"estimators": BAYES * 2}, "must differ"),
        ({"estimators": [("cv", GaussianNB())]}, "cannot be named 'cv'"),
        ({"estimators": [("a__b", GaussianNB())]}, "cannot hold '__'"),
        ({"estimators": [("line", LinearRegression())]}, "must be a classifier"),
        ({"cv": "five"}, "cv must be"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"verbose": -1}, "verbose"),
    ],
)
def test_bad_parameters(params, message, iris):
    with pytest.raises(ValueError, match=message):
        blend(**params).fit(*iris)


def test_named_members_have_parameters(iris):
    members = ["linear", ("logit", LogisticRegression())]
    model = blend(members).set_params(logit__C=3)
    assert clone(model).get_params()["logit__C"] == 3
    model.set_params(logit=RidgeClassifier(), logit__alpha=7)
    assert model.estimators[1][1].alpha == 7
    assert isinstance(members[1][1], LogisticRegression)
    with pytest.raises(ValueError, match="Invalid parameter 'other'"):
        model.set_params(other__C=1)

    model = blend([("tree", tree := DecisionTreeClassifier())])
    search = GridSearchCV(model, {"tree__max_depth": [1, 3]}, cv=2).fit(*iris)
    assert search.best_params_ == {"tree__max_depth": 3}
    model.fit(*iris)
    assert vars(tree) == vars(DecisionTreeClassifier())


@pytest.mark.parametrize(
    "member",
    [RidgeClassifier(), OutputCodeClassifier(GaussianNB(), code_size=4)],
    ids=["margins", "labels"],
)
@pytest.mark.parametrize("live", [["cat", "dog", "fox"], ["cat", "fox"]], ids=len)
def test_a_member_without_probabilities(member, live, iris):
    X, y = (part[np.isin(iris[1], live)] for part in iris)
    model = blend([("given", member)]).fit(X, y)
    assert model.score(X, y) > 0.8
    assert log_loss(y, model.predict_proba(X)) < 0.45


def test_a_given_member_gets_x_as_it_was_at_fit():
    encoder = make_column_transformer((OneHotEncoder(), [1]), ("passthrough", [0]))
    model = blend([("own", make_pipeline(encoder, GaussianNB()))]).fit(X, y)
    assert model.score(X_NEW.assign(extra=0).iloc[:, ::-1], Y_NEW) > 0.95
    model = blend([("own", make_pipeline(CountVectorizer(), MultinomialNB()))])
    assert model.fit(TEXTS, TOPICS).score(NEW_TEXTS, NEW_TOPICS) == 1


def test_a_members_exception_names_it():
    with pytest.raises(ValueError, match=r"convert string|NaN") as caught:
        blend(["linear", *BAYES]).fit(X, y)
    assert "the member GaussianNB(), which gets X as" in caught.value.__notes__[0]


def test_a_useless_member_is_not_kept(iris):
    model = blend([("guess", DummyClassifier()), *BAYES]).fit(*iris)
    assert model.report_["kept"] == [False, True, True]
    assert b"DummyClassifier" not in pickle.dumps(model._members_)
    alone = blend(BAYES).fit(*iris)
    assert_allclose(model.predict_proba(iris[0]), alone.predict_proba(iris[0]))


def test_the_report_is_of_held_out_rows(blobs):
    tree = DecisionTreeClassifier(random_state=0)
    model = blend([("tree", tree), ("guess", DummyClassifier())]).fit(*blobs)
    report = pd.DataFrame(model.report_).set_index("member")
    assert report.columns.tolist() == ["accuracy", "log_loss", "kept"]
    held_out = np.mean(cross_val_predict(tree, *blobs, cv=2) == blobs[1])
    assert_allclose(report["accuracy"], [held_out, 1 / 5, held_out], atol=0.02)
    assert_allclose(report["log_loss"]["guess"], np.log(5), atol=0.01)


def test_verbose(capsys):
    blend().fit(TEXTS, TOPICS)
    assert capsys.readouterr() == ("", "")
    blend(verbose=1).fit(TEXTS, TOPICS)
    shown = capsys.readouterr().err
    assert "'forest' is not tried: there are no dense numbers" in shown
    assert "linear: held-out accuracy 100.0%" in shown


def test_the_html_view_shows_the_users_text_as_text(iris):
    assert "Held-out" not in blend()._repr_html_()
    table = pd.DataFrame(iris[0], columns=["<i>a</i>", "b", "c", "d"])
    model = blend([("<u>m</u>", GaussianNB())]).fit(table, iris[1])
    for html in (model._repr_html_(), model._repr_mimebundle_()["text/html"]):
        assert "Held-out accuracy" in html
        assert "&lt;i&gt;a&lt;/i&gt;, b, c, d" in html
        assert "&lt;u&gt;m&lt;/u&gt;" in html
        assert "<i>a" not in html
        assert "<u>m" not in html
    with config_context(display="text"):
        assert not hasattr(model, "_repr_html_")
        assert list(model._repr_mimebundle_()) == ["text/plain"]


@pytest.mark.parametrize(
    "rule",
    [
        partial(ReweightedArgmax, cv=2),
        partial(AbstainingClassifier, max_error=0.3, cv=2),
        MinimumCostClassifier,
        lambda model: MinimumCostClassifier(ReweightedArgmax(model, cv=2)),
    ],
    ids=["reweighted", "abstaining", "costs", "nested"],
)
class TestInsideARule:
    @pytest.mark.parametrize(
        "frame",
        [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas],
        ids=["pandas", "polars", "arrow"],
    )
    def test_frames(self, rule, frame):
        model = rule(blend(["linear"])).fit(frame(X), y)
        assert model.score(frame(X_NEW.assign(extra=0).iloc[:, ::-1]), Y_NEW) > 0.9
        with pytest.raises(ValueError, match=r"lacks the features.*'colour'"):
            model.predict(frame(X_NEW.drop(columns="colour")))

    @pytest.mark.parametrize("container", [list, pd.Series])
    def test_texts(self, rule, container):
        model = rule(blend()).fit(container(TEXTS), TOPICS)
        assert model.score(NEW_TEXTS, NEW_TOPICS) > 0.9
        with pytest.raises(ValueError, match="single text"):
            model.predict("my card")


@pytest.mark.parametrize(
    "rule", [ReweightedArgmax, AbstainingClassifier, MinimumCostClassifier]
)
def test_a_frozen_blend_inside_a_rule(rule, fitted):
    model = rule(FrozenEstimator(fitted)).fit(*make_table(150, 2))
    assert model.score(X_NEW.iloc[:, ::-1], Y_NEW) > 0.9


def test_inspection_that_needs_a_code_says_so(fitted):
    for model in (fitted, MinimumCostClassifier(FrozenEstimator(fitted)).fit(X, y)):
        for call in (
            partial(inspection.column_report, model, X, y),
            partial(inspection.CodeBookDisplay.from_estimator, model),
        ):
            with pytest.raises(TypeError, match="A blend has no one code"):
                call()
    with pytest.raises(TypeError, match="does not decide by a distance"):
        inspection.explain_prediction(fitted, X)


def test_inspection_of_scores_takes_a_raw_table(fitted):
    rows = fitted, X_NEW, Y_NEW
    assert np.nanmin(inspection.AUCMatrixDisplay.from_estimator(*rows).auc_matrix) > 0.9
    assert inspection.RiskCoverageDisplay.from_estimator(*rows).risk.max() < 0.1
    simplex = inspection.SimplexDisplay.from_estimator(*rows)
    assert_allclose(simplex.probabilities, fitted.predict_proba(X_NEW))
    parts = inspection.bias_variance_decomposition(
        blend(["linear"]), X, y, X_NEW, Y_NEW, n_rounds=2, random_state=0
    )
    assert parts.loss < 0.1
