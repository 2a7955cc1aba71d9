"""What a blend makes its members from, and what each of its own members declares."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeAlias

from .._inputs.training_data import TrainingData
from .._runtime.types import Labels, Matrix, TextEncoder
from .._tables.encoders import DenseEncoder, Encoded
from .._tables.table import Table
from .base import Member

#: Turns a table into the matrix that a member reads.
Encoder: TypeAlias = Callable[[Table], Matrix]


@dataclass
class Task:
    data: TrainingData
    table: Table
    ordered_y: Labels | None
    """The labels as they were given if they have an order, and otherwise None."""
    seed: int
    n_jobs: int | None
    text_encoder: TextEncoder
    has_subjects: bool = False
    """Whether a feature names a subject, such as a patient."""
    _candidates: dict[type, "Candidate"] = field(default_factory=dict)

    @property
    def n_classes(self) -> int:
        return len(self.data.classes)

    @cached_property
    def dense_encoder(self) -> DenseEncoder:
        return DenseEncoder.learn(self.table)

    @property
    def views(self) -> set[str]:
        has_vectors = self.text_encoder is not None and "texts" in self.table.views
        return self.table.views | ({"vectors"} if has_vectors else set())

    def candidate(self, member: type["NamedMember"]) -> "Candidate":
        """It is made once, since one member may read another."""
        if member not in self._candidates:
            self._candidates[member] = member.candidate(self)
        return self._candidates[member]

    def encoded(self, encoder: Encoder) -> TrainingData:
        """The data, whose rows are encoded as they are taken."""
        return replace(self.data, X=Encoded(self.table, encoder))


class Candidate(NamedTuple):
    name: str
    member: Member
    encoder: Encoder | None
    """None for a member that reads X as it was given."""


class NamedMember(Member):
    """A member that a blend knows by name."""

    name: ClassVar[str]
    #: It needs a table that has one of these.
    views: ClassVar[tuple[str, ...]] = ("dense numbers", "levels")

    @classmethod
    def lacks(cls, task: Task) -> str | None:
        """Why it cannot read this table, if it cannot."""
        if task.views.intersection(cls.views):
            return None
        return f"there are no {' or '.join(cls.views)}"

    @classmethod
    def obstacle(cls, task: Task) -> str | None:
        """Why it is not tried by default on a table that it can read, if it is not."""
        return None

    @classmethod
    @abstractmethod
    def candidate(cls, task: Task) -> Candidate:
        """The member for this task, with its encoder."""
