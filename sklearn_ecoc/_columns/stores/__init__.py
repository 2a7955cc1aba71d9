"""Ways to hold fitted columns, so that their margins share work."""

from collections.abc import Iterable

from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ..._runtime.types import Estimator, IntArray
from ..problems import BinaryProblems
from .base import ColumnStore
from .estimators import EstimatorStore
from .kernel import KERNEL_SVMS, KERNELS, KernelStore
from .known_params import unknown_params
from .linear import LINEAR_MODELS, LinearStore
from .sparse_linear import SparseLinearStore


def collect(
    problems: BinaryProblems, columns: IntArray, fitted: Iterable[Estimator]
) -> ColumnStore:
    """The best store for columns that were fitted one by one.

    Only the exact class gets a faster store, since a subclass may predict in any way.
    So may an estimator with a parameter that we do not know.
    """
    estimator, kind = problems.estimator, type(problems.estimator)
    # The faster stores keep decision functions, which are log-odds only in this case.
    is_logistic = (
        kind is LogisticRegression
        and getattr(estimator, "multi_class", None) != "multinomial"
    )
    if len(columns) and (is_logistic or not problems.needs_probabilities):
        if kind in LINEAR_MODELS and not unknown_params(estimator):
            is_sparse = sparse.issparse(problems.data.X)
            linear = SparseLinearStore if is_sparse else LinearStore
            return linear.collect(fitted, len(columns), problems.is_regressor)
        has_kernel = kind in KERNEL_SVMS and estimator.kernel in KERNELS
        if has_kernel and not unknown_params(estimator):
            store = KernelStore(fitted)
            return store if store.is_accurate() else EstimatorStore(list(store))
    return EstimatorStore.checked(list(fitted), problems, columns)
