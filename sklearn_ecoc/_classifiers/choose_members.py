"""From a blend's ``estimators`` and its table to the members that it tries."""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

from .._inputs.classes.labels import listed
from .._inputs.wrapped.estimators import check_trainable, tags_of
from .._members.boosting import BoostingMember
from .._members.forest import ForestMember
from .._members.given import GivenMember
from .._members.linear import LinearMember
from .._members.margin_boosting import MarginBoostingMember
from .._members.subclasses.member import SubclassMember
from .._members.task import Candidate, NamedMember, Task
from .._members.vectors import VectorsMember
from .._runtime.options import check_option
from .._runtime.types import Estimator
from .._tables.vectors import warn_of_unused_encoder

#: Names of our own members, and named estimators.
Members: TypeAlias = Sequence[str | tuple[str, Estimator]]

MEMBERS: dict[str, type[NamedMember]] = {
    member.name: member
    for member in (
        SubclassMember,
        ForestMember,
        BoostingMember,
        LinearMember,
        MarginBoostingMember,
        VectorsMember,
    )
}


def choose_members(
    estimators: Members | None, task: Task, verbose: int
) -> list[Candidate]:
    candidates = []
    for entry in estimators or MEMBERS:
        if not isinstance(entry, str):
            candidates.append(GivenMember.candidate(task, *entry))
            continue
        member = MEMBERS[entry]
        obstacle = member.lacks(task)
        if obstacle and estimators:
            usable = [n for n, m in MEMBERS.items() if not m.lacks(task)]
            raise ValueError(
                f"The member {entry!r} cannot be fitted: {obstacle}. For this X of "
                f"{' and '.join(sorted(task.views))}, use "
                f"{' or '.join(map(repr, usable))}."
            )
        if estimators or not (obstacle := obstacle or member.obstacle(task)):
            candidates.append(task.candidate(member))
        elif verbose:
            print(f"The member {entry!r} is not tried: {obstacle}.", file=sys.stderr)
    uses_texts = "texts" in task.views and VectorsMember.name in (estimators or MEMBERS)
    if task.text_encoder is not None and not uses_texts:
        warn_of_unused_encoder(
            "'vectors' is not in estimators" if "texts" in task.views else None
        )
    return candidates


def all_take_sparse(estimators: Members | None) -> bool:
    """Whether every member that is asked for by name reads sparse X."""
    entries = estimators if isinstance(estimators, list | tuple) else ()
    named = [member for name, member in MEMBERS.items() if name in entries]
    return all("sparse numbers" in member.views for member in named)


def check_estimators(estimators: Members | None) -> None:
    if estimators is None:
        return
    if not isinstance(estimators, list | tuple) or not estimators:
        raise ValueError(
            "estimators must be None, or a list of members' names and (name, "
            f"estimator) pairs; got {estimators!r}."
        )
    names = []
    for entry in estimators:
        if isinstance(entry, str):
            check_option("A name in estimators", entry, tuple(MEMBERS))
        elif is_pair(entry):
            _check_given(*entry)
        else:
            raise ValueError(
                f"Each of estimators must be one of {list(MEMBERS)}, or a (name, "
                f"estimator) pair; got {entry!r}."
            )
        names.append(entry if isinstance(entry, str) else entry[0])
    if len(set(names)) < len(names):
        raise ValueError(f"The names in estimators must differ; got {listed(names)}.")


def is_pair(entry: Any) -> bool:
    return (
        isinstance(entry, list | tuple)
        and len(entry) == 2
        and isinstance(entry[0], str)
    )


def _check_given(name: str, estimator: Estimator) -> None:
    check_trainable(estimator, f"The member {name!r}")
    tags = tags_of(estimator)
    if tags.estimator_type == "regressor" or tags.input_tags.pairwise:
        raise ValueError(
            f"The member {name!r} must be a classifier of features; got {estimator!r}."
        )
