"""Run jobs through joblib, and show their progress."""

import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import Any

from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed


def run_jobs(
    function: Callable[..., Any],
    shared: Any,
    jobs: Iterable[Any],
    n_jobs: int | None,
) -> Iterator[Any]:
    """``function(shared, job)`` for each job, in order."""
    backend, _ = get_active_backend()
    streams = getattr(backend, "supports_return_generator", False)
    parallel = Parallel(n_jobs=n_jobs, return_as="generator" if streams else "list")
    parcel = _SentOnce(shared)
    return iter(parallel(delayed(_run)(function, parcel, job) for job in jobs))


class _SentOnce:
    """Makes joblib's Dask backend send its contents to each worker only once.

    That backend scatters an argument that looks large and can be weakly referenced,
    which is not true of a list of texts, nor of an object that merely holds arrays.
    """

    def __init__(self, contents: Any) -> None:
        self.contents = contents

    def __sizeof__(self) -> int:
        return 2**20


def _run(function: Callable[..., Any], parcel: _SentOnce, job: Any) -> Any:
    return function(parcel.contents, job)


def progress_bar(total: int, verbose: int, unit: str = "column") -> Any:
    """An object with tqdm's ``update``, ``write`` and ``close``."""
    if verbose and find_spec("tqdm"):
        from tqdm import tqdm

        return tqdm(total=total, desc=f"Fitting {unit}s", unit=unit)
    return _ProgressLines(total, verbose, unit)


class _ProgressLines:
    """Prints a line for every tenth of the work."""

    write = staticmethod(print)

    def __init__(self, total: int, verbose: int, unit: str) -> None:
        self.total, self.verbose, self.unit, self.done = total, verbose, unit, 0

    def update(self, n: int) -> None:
        before, self.done = self.done, self.done + n
        if self.verbose and 10 * self.done // self.total > 10 * before // self.total:
            print(f"Fitting {self.unit}s: {self.done}/{self.total}", file=sys.stderr)

    def close(self) -> None:
        pass


def counted(results: Iterable[Any], progress: Any) -> Iterator[Any]:
    for result in results:
        progress.update(1)
        yield result
