"""Ways to fit all columns at once, each for a few of scikit-learn's estimators."""

from dataclasses import replace

from ..problems import BinaryProblems
from .base import Solver
from .duel_ridge import DuelRidgeSolver
from .least_squares import LeastSquaresSolver
from .naive_bayes import GaussianSolver, MultinomialSolver
from .neighbors import NeighborsSolver
from .newton.solver import NewtonSolver

SOLVERS = (
    DuelRidgeSolver,
    LeastSquaresSolver,
    NewtonSolver,
    GaussianSolver,
    MultinomialSolver,
    NeighborsSolver,
)


def choose_solver(problems: BinaryProblems) -> tuple[Solver | None, str]:
    """The first solver that applies, if any, and a sentence that says which or why not.

    Only the exact class has a solver, since a subclass may fit in any way.
    """
    kind, obstacles = type(problems.estimator), []
    for candidate in SOLVERS:
        if kind in candidate.estimators:
            problems = _without_weightless_rows(problems)
            solver = candidate(problems)
            if (obstacle := solver.obstacle()) is None:
                return solver, f"The {solver.name} solver fits all columns at once."
            obstacles.append(f"the {solver.name} solver does not apply, as {obstacle}")
    why = "; ".join(obstacles) or f"there is no solver for {kind.__name__}"
    return None, f"The columns are fitted one by one: {why}."


def _without_weightless_rows(problems: BinaryProblems) -> BinaryProblems:
    """The same problems. Solvers read all of X, and such rows may hold anything."""
    if problems.data.weights.all():
        return problems
    data, renumbered = problems.data.without_weightless_rows()
    rows, groups = problems.rows, problems.groups
    return replace(
        problems,
        data=data,
        rows=None if rows is None else renumbered(rows),
        groups=None if groups is None else list(map(renumbered, groups)),
    )
