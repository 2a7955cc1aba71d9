import gc
import inspect
import os
import subprocess
import sys
import textwrap
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from sklearn.base import ClassifierMixin
from sklearn.datasets import load_iris, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.utils import shuffle

import sklearn_ecoc
from sklearn_ecoc._members import boosting, forest

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
os.environ.setdefault("MPLBACKEND", "agg")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # These start processes of their own, which takes seconds.
    for item in items:
        if {"dask_client", "under_memory_cap"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    # Otherwise each full garbage collection walks through every imported library.
    gc.freeze()


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets; a test that asks for it is skipped without."""
    if not os.environ.get("SKLEARN_ECOC_DATA"):
        pytest.skip("SKLEARN_ECOC_DATA is not set")
    return Path(os.environ["SKLEARN_ECOC_DATA"])


# The fixtures below find the classifiers, so that a new one is tested from the start.
CLASSIFIERS = [
    found
    for found in map(vars(sklearn_ecoc).get, sklearn_ecoc.__all__)
    if isinstance(found, type) and issubclass(found, ClassifierMixin)
]
# These take only some estimators or some X, or may answer with what is not a class.
PARTICULAR = {
    sklearn_ecoc.AbstainingClassifier,
    sklearn_ecoc.BlendedClassifier,
    sklearn_ecoc.MinimumCostClassifier,
    sklearn_ecoc.SubclassCodeClassifier,
}
WRAPPERS = [cls for cls in CLASSIFIERS if cls not in PARTICULAR]


def _takes(cls, parameter):
    return parameter in inspect.signature(cls).parameters


def _each(name, classes):
    """A fixture that runs a test once for each of some estimator classes."""
    return pytest.fixture(params=classes, ids=lambda cls: cls.__name__, name=name)(
        lambda request: request.param
    )


CODED = [cls for cls in WRAPPERS if _takes(cls, "code")]
any_wrapper = _each("any_wrapper", WRAPPERS)
cv_wrapper = _each("cv_wrapper", [cls for cls in WRAPPERS if _takes(cls, "cv")])
code_wrapper = _each("code_wrapper", CODED)
proba_wrapper = _each("proba_wrapper", [cls for cls in CODED if _takes(cls, "cv")])
distance_wrapper = _each(
    "distance_wrapper", [cls for cls in CODED if not _takes(cls, "cv")]
)


@pytest.fixture
def quick_wrapper(any_wrapper):
    """Each wrapper with two folds, for a test that is not about folds."""
    return partial(any_wrapper, cv=2) if _takes(any_wrapper, "cv") else any_wrapper


@pytest.fixture
def few_trees(monkeypatch):
    """A blend grows few trees in this process, until ``monkeypatch.undo()``."""
    monkeypatch.setattr(forest, "_N_TREES", 8)
    monkeypatch.setattr(forest, "_N_TREES_OF_A_FOLD", 4)
    monkeypatch.setattr(boosting, "_MOST_ROUNDS", 4)


@pytest.fixture(params=CLASSIFIERS, ids=lambda cls: cls.__name__)
def any_classifier(request, few_trees):
    """Builds each public classifier, seeded and quick to fit, around an estimator.

    Without one, it has its own default, or else logistic regression. A blend holds it
    as the member "estimator", so that ``estimator__C`` means the same for all.
    """
    cls = request.param
    parameters = inspect.signature(cls).parameters

    def build(estimator=None):
        settings = {"cv": 2, "random_state": 0, "max_error": 1, "n_subclasses": (1, 2)}
        if estimator is not None:
            settings |= {
                "estimator": estimator,
                "estimators": [("estimator", estimator)],
            }
        elif next(iter(parameters.values())).default is inspect.Parameter.empty:
            settings["estimator"] = LogisticRegression()
        return cls(**{name: settings[name] for name in settings.keys() & parameters})

    return build


@pytest.fixture
def iris():
    """Standardised iris, shuffled, with the labels "cat", "dog" and "fox"."""
    X, y = shuffle(*load_iris(return_X_y=True), random_state=0)
    return scale(X), np.array(["cat", "dog", "fox"])[y]


@pytest.fixture
def blobs():
    """Five overlapping classes."""
    return make_blobs(
        200, 4, centers=5, cluster_std=3, center_box=(-6, 6), random_state=0
    )


@pytest.fixture(scope="module")
def dask_client():
    """A client of two workers on this machine."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster) as client,
    ):
        # Dask's memory manager may drop an idle copy, which then travels again.
        client.amm.stop()
        yield client


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")


@pytest.fixture
def under_memory_cap():
    """Run a program in a process that may take 4 GB, and give what it printed."""
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces the cap.")

    def run(program):
        cap = (
            "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))\n"
        )
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-c", cap + textwrap.dedent(program)]
        return subprocess.check_output(command, text=True, env=os.environ | threads)

    return run
