"""scikit-learn's own checks, for every estimator that the package exports."""

import inspect
from functools import partial

import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import estimator_checks_generator

import sklearn_ecoc
from sklearn_ecoc import (
    AbstainingClassifier,
    BlendedClassifier,
    CoverageCountProbaClassifier,
    LossDecodedClassifier,
    MinimumCostClassifier,
    SubclassCodeClassifier,
    TableEncoder,
)

# Any other classifier is checked around ridge.
INSTANCES = {
    AbstainingClassifier: AbstainingClassifier(LogisticRegression(), cv=2),
    BlendedClassifier: BlendedClassifier(cv=2),
    MinimumCostClassifier: MinimumCostClassifier(LogisticRegression()),
    SubclassCodeClassifier: SubclassCodeClassifier(n_subclasses=(1, 4), cv=2),
    TableEncoder: TableEncoder(),
}
# The checks whose outcome depends on how the wrapped estimator is fitted and read.
OF_THE_ESTIMATOR = {
    "check_classifiers_classes",
    "check_classifiers_one_label_sample_weights",
    "check_decision_proba_consistency",
    "check_estimator_sparse_tag",
    "check_estimators_nan_inf",
    "check_fit2d_1feature",
    "check_methods_subset_invariance",
    "check_non_transformer_estimators_n_iter",
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
}
# All classifiers with a code fit their columns alike, so one stands for them here.
OF_THE_COLUMNS = {
    "check_classifier_data_not_an_array",
    "check_classifiers_train",
    "check_dict_unchanged",
    "check_dtype_object",
    "check_estimator_sparse_array",
    "check_estimator_sparse_matrix",
    "check_estimators_dtypes",
    "check_estimators_pickle",
    "check_f_contiguous_array_estimator",
    "check_fit_idempotent",
    "check_readonly_memmap_input",
    "check_sample_weights_not_overwritten",
}


def around(cls, estimator):
    model = cls(estimator)
    return model.set_params(cv=2) if hasattr(model, "cv") else model


def models():
    """Each model, and the names of its checks, or None for all of them."""
    for _, cls in inspect.getmembers(sklearn_ecoc, inspect.isclass):
        if cls in INSTANCES:
            yield INSTANCES[cls], None
            continue
        yield around(cls, RidgeClassifier()), None
        names = OF_THE_ESTIMATOR
        if cls is LossDecodedClassifier:
            names = names | OF_THE_COLUMNS
        for other in (
            LogisticRegression(),
            SVC(),
            DecisionTreeClassifier(random_state=0),
        ):
            yield around(cls, other), names
    yield BlendedClassifier(["linear", "margin_boosting"], cv=2), None
    yield TableEncoder(sparse_output=True), None
    never_abstains = AbstainingClassifier(LogisticRegression(), max_error=1)
    yield never_abstains, OF_THE_ESTIMATOR | OF_THE_COLUMNS


def expected_failures(model):
    if isinstance(model, AbstainingClassifier) and model.max_error < 1:
        reason = "It demands that predict give the top class, and never abstain."
        weights = "A heavy row is one row of evidence, and repeated rows are several."
        return {
            "check_classifiers_classes": reason,
            "check_classifiers_train": reason,
            "check_sample_weight_equivalence_on_dense_data": weights,
            "check_sample_weight_equivalence_on_sparse_data": weights,
        }
    if isinstance(model, SubclassCodeClassifier):
        reason = "As in KMeans, a weight is not quite a repeated row."
        return {"check_sample_weight_equivalence_on_dense_data": reason}
    if isinstance(model, BlendedClassifier):
        reason = "As in a forest, a weight is not quite a repeated row."
    elif isinstance(getattr(model, "estimator", None), SVC) and not isinstance(
        model, CoverageCountProbaClassifier
    ):
        reason = "SVC itself treats a weight otherwise than a repeated row."
    else:
        return {}
    return {
        "check_sample_weight_equivalence_on_dense_data": reason,
        "check_sample_weight_equivalence_on_sparse_data": reason,
    }


def name_of(check):
    return name_of(check.func) if isinstance(check, partial) else check.__name__


def cases():
    for model, names in models():
        failures = expected_failures(model)
        for _, check in estimator_checks_generator(model):
            name = name_of(check)
            if names is None or name in names:
                reason = failures.get(name)
                marks = (
                    [pytest.mark.xfail(reason=reason, strict=True)] if reason else []
                )
                if names is not None:  # The same wrapper around further estimators.
                    marks.append(pytest.mark.slow)
                label = "".join(f"{model}-{name}".split())
                yield pytest.param(model, check, marks=marks, id=label)


def test_the_chosen_checks_exist():
    checks = estimator_checks_generator(LossDecodedClassifier(LogisticRegression()))
    known = {name_of(check) for _, check in checks}
    assert known >= OF_THE_ESTIMATOR | OF_THE_COLUMNS


@pytest.mark.usefixtures("few_trees")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore:max_error")
@pytest.mark.parametrize(("model", "check"), list(cases()))
def test_scikit_learn_checks(model, check):
    check(clone(model))
