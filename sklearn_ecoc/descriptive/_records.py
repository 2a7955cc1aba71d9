"""The records that fitted models hold.

Saved models refer to these classes by module and name, and to fields by position.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from .._inputs.frames.cells import format_value


class Condition(NamedTuple):
    """A test on one feature: ``==``, ``<=``, ``>`` or ``is missing``."""

    feature: str
    operator: str
    value: Any

    def __str__(self) -> str:
        if self.operator == "is missing":
            return f"{self.feature} is missing"
        value = self.value
        text = repr(value) if isinstance(value, str) else format_value(value)
        return f"{self.feature} {self.operator} {text}"


class Subgroup(NamedTuple):
    """The rows that meet all of some conditions."""

    conditions: tuple[Condition, ...]
    size: int
    class_counts: tuple[int, ...]
    quality: float
    p_value: float

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions))


class MeanSubgroup(NamedTuple):
    """The rows that meet all of some conditions, when y is a quantity."""

    conditions: tuple[Condition, ...]
    size: int
    mean: float
    mean_outside: float
    quality: float
    p_value: float

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions))


class Rule(NamedTuple):
    """Baskets that hold the antecedent tend to hold the consequent."""

    antecedent: frozenset[Hashable]
    consequent: frozenset[Hashable]
    support: float
    confidence: float
    lift: float
    leverage: float

    def __str__(self) -> str:
        antecedent = " and ".join(sorted(map(str, self.antecedent)))
        consequent = " and ".join(sorted(map(str, self.consequent)))
        return f"if {antecedent} then {consequent}"
