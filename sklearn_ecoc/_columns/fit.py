"""Fit columns: all at once where a solver applies, and otherwise one by one."""

import copy
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from .._runtime.parallel import counted, progress_bar, run_jobs
from .._runtime.types import Estimator, IntArray
from .columns import Columns
from .problems import BinaryProblems
from .solvers import choose_solver
from .stores import collect
from .stores.base import ColumnStore
from .stores.estimators import EstimatorStore
from .stores.kernel import KernelStore


def fit_columns(
    problem_sets: list[BinaryProblems], n_jobs: int | None, verbose: int
) -> Iterator[Columns]:
    """The fitted columns for each set of problems in turn, such as each fold's."""
    total = sum(len(problems.trained) for problems in problem_sets)
    said = None
    with closing(progress_bar(total, verbose)) as progress:
        for number, problems in enumerate(problem_sets):
            solver, reason = choose_solver(problems)
            if verbose and reason != said:
                progress.write(said := reason, file=sys.stderr)
            if solver is None:
                jobs = [(rest, rest.trained) for rest in problem_sets[number:]]
                yield from _fit_one_by_one(jobs, n_jobs, progress)
                return

            store, is_solved = solver.solve()
            progress.update(int(is_solved.sum()))
            if is_solved.all():
                yield Columns(store, problems.trained, problems.constants)
                continue
            solved, failed = problems.trained[is_solved], problems.trained[~is_solved]
            if verbose:
                note = f"{len(failed)} of the columns must be fitted one by one."
                progress.write(note, file=sys.stderr)
            (refitted,) = _fit_one_by_one([(problems, failed)], n_jobs, progress)
            store = store.take(np.flatnonzero(is_solved))
            yield Columns(store, solved, problems.constants).completed_by(refitted)


def refit_columns(
    earlier: ColumnStore,
    sources: IntArray,
    problems: BinaryProblems,
    n_jobs: int | None,
    verbose: int,
) -> Columns:
    """Columns taken from an earlier store, or fitted where the source is -1."""
    is_kept, trained = sources >= 0, problems.trained
    columns = Columns(
        earlier.take(sources[is_kept]), trained[is_kept], problems.constants
    )
    if not is_kept.all():
        (new,) = fit_columns(
            [replace(problems, only=trained[~is_kept])], n_jobs, verbose
        )
        columns = columns.completed_by(new)
    if isinstance(earlier, EstimatorStore | KernelStore):
        # These depend on all their columns together, and on the numbers of the rows.
        columns.store = collect(problems, trained, columns.store)
    return columns


def update_columns(
    columns: Columns | None, problems: BinaryProblems, n_jobs: int | None, verbose: int
) -> Columns:
    """New columns, of which those that have rows in this batch have learned more."""
    models: dict[int, Any] = {}
    if columns is not None:
        models |= zip(columns.trained.tolist(), columns.store, strict=True)
    touched = problems.trained.tolist()
    jobs = ((column, models.get(column)) for column in touched)
    with closing(progress_bar(len(touched), verbose)) as progress:
        updated = counted(run_jobs(_update_one, problems, jobs, n_jobs), progress)
        models |= zip(touched, updated, strict=True)

    trained = np.array(sorted(models), dtype=np.intp)
    store = collect(problems, trained, (models[column] for column in trained))
    return Columns(store, trained, (problems if columns is None else columns).constants)


def _fit_one_by_one(
    wanted: Sequence[tuple[BinaryProblems, IntArray]], n_jobs: int | None, progress: Any
) -> Iterator[Columns]:
    # All share one pool of jobs, so that the data travels to a worker once.
    shared = [problems for problems, _ in wanted]
    jobs = ((n, column) for n, (_, columns) in enumerate(wanted) for column in columns)
    fitted = counted(run_jobs(_fit_one, shared, jobs, n_jobs), progress)
    for problems, columns in wanted:
        store = collect(problems, columns, islice(fitted, len(columns)))
        yield Columns(store, columns, problems.constants)
    # joblib takes a generator that is not run to its end for a cancelled one.
    next(fitted, None)


def _fit_one(problem_sets: list[BinaryProblems], job: tuple[int, int]) -> Estimator:
    number, column = job
    return problem_sets[number].fit_column(column)


def _update_one(problems: BinaryProblems, job: tuple[int, Any]) -> Estimator:
    column, previous = job
    # On a copy, so that a failure in a later column leaves the model as it was.
    return problems.fit_column(column, copy.deepcopy(previous), "partial_fit")
