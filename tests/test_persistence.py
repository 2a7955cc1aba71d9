import copy
import gzip
import inspect
import io
import os
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
import sklearn
import skops.io
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import sklearn_ecoc
from sklearn_ecoc import (
    LossDecodedClassifier,
    MinimumCostClassifier,
    _persistence,
)
from sklearn_ecoc._columns.stores.base import ColumnStore
from sklearn_ecoc._members.base import FittedMember
from sklearn_ecoc._members.code import FittedCode
from sklearn_ecoc._tables.kinds.base import FeatureReader
from sklearn_ecoc._tables.levels import Levels
from sklearn_ecoc.descriptive import SubgroupDiscovery

SAVED = Path(__file__).parent / "saved"


def through_pickle(model):
    return pickle.loads(pickle.dumps(model))


def through_joblib(model):
    joblib.dump(model, file := io.BytesIO())
    file.seek(0)
    return joblib.load(file)


def through_skops(model):
    saved = skops.io.dumps(model)
    return skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))


def assert_survives_saving(model, X):
    for loaded in (
        through_pickle(model),
        through_joblib(model),
        through_skops(model),
    ):
        assert_array_equal(loaded.decision_function(X), model.decision_function(X))
        assert_array_equal(loaded.predict(X), model.predict(X))


def test_every_estimator_survives_saving(any_classifier, iris):
    assert_survives_saving(any_classifier().fit(*iris), iris[0])


@pytest.mark.parametrize(
    "estimator",
    [
        RidgeClassifier(),
        LinearRegression(),
        SVC(),
        SVC(gamma=0.5),
        GaussianNB(),
        MultinomialNB(),
        KNeighborsClassifier(algorithm="brute"),
        DecisionTreeClassifier(),
    ],
    ids=repr,
)
def test_every_path_survives_saving(estimator, iris):
    X, y = np.abs(iris[0]), iris[1]
    model = LossDecodedClassifier(estimator, random_state=0).fit(X, y)
    assert_survives_saving(model, X)
    assert_array_equal(
        through_skops(model).estimators_[2].predict(X), model.estimators_[2].predict(X)
    )


@pytest.mark.parametrize(
    "estimator", [RidgeClassifier(), GaussianNB(), LogisticRegression()]
)
def test_a_model_does_not_grow_with_the_training_data(any_wrapper, estimator, iris):
    X, y = iris
    small = any_wrapper(estimator).fit(X, y, np.ones(150))
    large = any_wrapper(estimator).fit(
        np.tile(X, (10, 1)), np.tile(y, 10), np.ones(1500)
    )
    assert len(pickle.dumps(large)) < len(pickle.dumps(small)) + 200


def test_costs_survive_saving(iris):
    costs = [[0, 1, 9], [1, 0, 1], [9, 1, 0]]
    model = MinimumCostClassifier(GaussianNB(), cost_matrix=costs)
    assert_survives_saving(model.fit(*iris), iris[0])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_a_release_would_save_now_opens_again(few_trees):
    write = runpy.run_path(SAVED / "write.py")
    items = [*write["classifiers"](), *write["blends"](), *write["encoders"]()]
    exported = inspect.getmembers(sklearn_ecoc, inspect.isclass)
    assert set(map(type, items)) == {cls for _, cls in exported}
    expected = list(map(write["observe"], items))
    for through in (through_pickle, through_joblib, through_skops):
        assert_equal(list(map(write["observe"], through(items))), expected)


def kinds_of(base):
    own = [] if inspect.isabstract(base) else [base]
    return own + [kind for each in base.__subclasses__() for kind in kinds_of(each)]


def test_every_class_of_fitted_state_is_in_the_newest_format():
    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            found.add(cls := super().find_class(module, name))
            return cls

    newest = f"format-{_persistence.FORMAT}-sklearn-{{}}/pickle.gz"
    (file,) = saved_under_this_scikit_learn(newest)
    found = set()
    Recorder(io.BytesIO(gzip.decompress(file.read_bytes()))).load()
    wanted = {*kinds_of(ColumnStore), *kinds_of(FittedMember), *kinds_of(FeatureReader)}
    wanted = {cls for cls in wanted if cls.__module__.startswith("sklearn_ecoc.")}
    # A code classifier keeps the parts of its member, and not the member.
    assert wanted - found == {FittedCode}


def test_the_dense_code_is_not_saved():
    y = np.arange(900) % 300
    model = LossDecodedClassifier(RidgeClassifier(), code="ovo").fit(y[:, None], y)
    model.predict([[0]])
    assert len(pickle.dumps(model)) < model.code_book_.nbytes / 5


@pytest.mark.parametrize("through", [copy.deepcopy, through_joblib, through_skops])
@pytest.mark.parametrize("model", [LossDecodedClassifier(SVC()), SubgroupDiscovery()])
def test_a_newer_format_is_refused(model, through, monkeypatch):
    newer = lambda mark: (_persistence.FormatMark, (99,))  # noqa: E731
    monkeypatch.setattr(_persistence.FormatMark, "__reduce__", newer)
    with pytest.raises(ValueError, match=r"format 99.*Upgrade sklearn-ecoc"):
        through(model)


def saved_under_this_scikit_learn(pattern):
    """The saved files. A model is promised to open only on its own scikit-learn."""
    found = sorted(SAVED.glob(pattern.format(sklearn.__version__)))
    if not found:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"tests/saved has nothing from scikit-learn {sklearn.__version__}.")
    return found


def load_skops(file):
    return skops.io.load(file, trusted=skops.io.get_untrusted_types(file=file))


# A new fit of these follows today's methods, which are not those of every release.
FITS_DIFFERENTLY = (sklearn_ecoc.BlendedClassifier, sklearn_ecoc.ReweightedArgmax)
# Processors differ in how they round these. The pipeline holds wide sub-classes.
IN_SINGLE_PRECISION = (Pipeline, sklearn_ecoc.TableEncoder)
LOADERS = {
    "pickle.gz": lambda file: pickle.loads(gzip.decompress(file.read_bytes())),
    "joblib.gz": joblib.load,
    "skops.zip": load_skops,
}


@pytest.mark.parametrize("name", LOADERS)
def test_everything_that_a_release_saved_still_opens(name):
    observe = runpy.run_path(SAVED / "write.py")["observe"]
    for file in saved_under_this_scikit_learn("format-*-sklearn-{}/" + name):
        for opened, expected in LOADERS[name](file):
            if isinstance(opened, FITS_DIFFERENTLY) and not hasattr(opened, "classes_"):
                expected = observe(type(opened)(**opened.get_params(deep=False)))
            # What is opened is the same for all loaders, so one saves it again.
            again = [pickle.loads(pickle.dumps(opened))] if name == "pickle.gz" else []
            is_single = isinstance(opened, IN_SINGLE_PRECISION)
            tolerance = (1e-5, 1e-5) if is_single else (1e-7, 1e-8)
            for item in (opened, *again):
                seen = observe(item)
                for key, value in expected.items():
                    if value.dtype.kind == "f":
                        assert_allclose(
                            seen[key], value, *tolerance, err_msg=repr(item)
                        )
                    else:
                        assert_array_equal(seen[key], value, repr(item))


def test_format_3_knows_a_level_of_bytes_by_its_text():
    levels = Levels({"b'red'": 1, "b'blue'": 2}, {})
    fields = {"kind": "category", "name": 0, "typical": 1, "typical_cell": b"red"}
    old = _persistence._FeatureOfAnyKind(levels=levels, **fields)
    feature, _ = _persistence._convert_feature(old)
    assert feature.levels.codes(["blue", "red", "green"]).tolist() == [2, 1, 0]


def test_format_1_opens_before_the_package_is_imported():
    (file,) = saved_under_this_scikit_learn("format-1-sklearn-{}/pickle.gz")
    program = (
        "import gzip, pickle, sys; print(len(pickle.load(gzip.open(sys.argv[1]))))"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program, file])) == 90


def test_the_first_saved_models_still_open():
    (file,) = saved_under_this_scikit_learn("format-1-sklearn-{}.gz")
    saved = joblib.load(file)
    for model, outputs in saved["models"]:
        for method, expected in outputs.items():
            assert_allclose(getattr(model, method)(saved["X"]), expected, atol=1e-8)
        for column in getattr(model, "estimators_", []):
            assert len(column.predict(saved["X"])) == len(saved["X"])
    rules, as_text = saved["rules"]
    assert [str(rule) for rule in rules.rules_] == as_text
