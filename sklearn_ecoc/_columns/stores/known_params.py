"""The parameters whose effects the stores and solvers were written to match.

One that a later scikit-learn adds may change how an estimator fits or predicts, so it
rules out the fast paths until it has been looked into and listed here.
"""

from ..._runtime.types import Estimator

_KNOWN = {
    "ElasticNet": (
        "alpha copy_X fit_intercept l1_ratio max_iter positive precompute "
        "random_state selection tol warm_start"
    ),
    "ElasticNetCV": (
        "alphas copy_X cv eps fit_intercept l1_ratio max_iter n_alphas n_jobs "
        "positive precompute random_state selection tol verbose"
    ),
    "GaussianNB": "priors var_smoothing",
    "HuberRegressor": "alpha epsilon fit_intercept max_iter tol warm_start",
    "KNeighborsClassifier": (
        "algorithm leaf_size metric metric_params n_jobs n_neighbors p weights"
    ),
    "Lasso": (
        "alpha copy_X fit_intercept max_iter positive precompute random_state "
        "selection tol warm_start"
    ),
    "LassoCV": (
        "alphas copy_X cv eps fit_intercept max_iter n_alphas n_jobs positive "
        "precompute random_state selection tol verbose"
    ),
    "LinearDiscriminantAnalysis": (
        "covariance_estimator n_components priors shrinkage solver store_covariance tol"
    ),
    "LinearRegression": "copy_X fit_intercept n_jobs positive tol",
    "LinearSVC": (
        "C class_weight dual fit_intercept intercept_scaling loss max_iter "
        "multi_class penalty random_state tol verbose"
    ),
    "LinearSVR": (
        "C dual epsilon fit_intercept intercept_scaling loss max_iter random_state "
        "tol verbose"
    ),
    "LogisticRegression": (
        "C class_weight dual fit_intercept intercept_scaling l1_ratio max_iter "
        "multi_class n_jobs penalty random_state solver tol verbose warm_start"
    ),
    "LogisticRegressionCV": (
        "class_weight Cs cv dual fit_intercept intercept_scaling l1_ratios max_iter "
        "multi_class n_jobs penalty random_state refit scoring solver tol "
        "use_legacy_attributes verbose"
    ),
    "MultinomialNB": "alpha class_prior fit_prior force_alpha",
    "NuSVC": (
        "break_ties cache_size class_weight coef0 decision_function_shape degree "
        "gamma kernel max_iter nu probability random_state shrinking tol verbose"
    ),
    "Perceptron": (
        "alpha class_weight early_stopping eta0 fit_intercept l1_ratio max_iter "
        "n_iter_no_change n_jobs penalty random_state shuffle tol validation_fraction "
        "verbose warm_start"
    ),
    "Ridge": "alpha copy_X fit_intercept max_iter positive random_state solver tol",
    "RidgeCV": (
        "alpha_per_target alphas cv fit_intercept gcv_mode scoring store_cv_results "
        "store_cv_values"
    ),
    "RidgeClassifier": (
        "alpha class_weight copy_X fit_intercept max_iter positive random_state "
        "solver tol"
    ),
    "RidgeClassifierCV": (
        "alphas class_weight cv fit_intercept scoring store_cv_results store_cv_values"
    ),
    "SGDClassifier": (
        "alpha average class_weight early_stopping epsilon eta0 fit_intercept "
        "l1_ratio learning_rate loss max_iter n_iter_no_change n_jobs penalty power_t "
        "random_state shuffle tol validation_fraction verbose warm_start"
    ),
    "SGDRegressor": (
        "alpha average early_stopping epsilon eta0 fit_intercept l1_ratio "
        "learning_rate loss max_iter n_iter_no_change penalty power_t random_state "
        "shuffle tol validation_fraction verbose warm_start"
    ),
    "SVC": (
        "break_ties C cache_size class_weight coef0 decision_function_shape degree "
        "gamma kernel max_iter probability random_state shrinking tol verbose"
    ),
}


def unknown_params(estimator: Estimator) -> list[str]:
    """Those that are not listed, of an estimator whose class has a fast path."""
    known = _KNOWN[type(estimator).__name__].split()
    return [name for name in estimator.get_params(deep=False) if name not in known]
