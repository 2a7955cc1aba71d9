"""Find the items that occur together."""

from collections.abc import Hashable
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from .._persistence import Versioned
from .._runtime.options import check_count, check_flag, check_share
from .._runtime.types import IntArray, Rows
from ._baskets import Baskets, read_baskets
from ._itemsets import LimitError, frequent_layers, least_count
from ._lattice import Layer
from ._records import Rule
from ._rule_search import RuleSearch


class AssociationRules(Versioned, BaseEstimator):
    """Find frequent item sets, and rules of the form "if A then B" among them.

    Settings that give over a million item sets or rules are refused.

    Parameters
    ----------
    min_support : float, default=0.01
        The least share of the baskets that must hold an item set, inclusive.
    min_confidence : float, default=0.5
        The least share of the baskets with A that must also hold B, inclusive.
    max_items : int, default=None
        The most items in a set, and so in both sides of a rule together. None sets
        no limit.
    max_consequent : int or None, default=1
        The most items in B. None sets no limit.
    prune : bool, default=True
        Whether to drop trivial rules: those where a proper subset of A, the empty
        one included, gives B at least the same confidence.

    Attributes
    ----------
    itemsets_ : dict
        The support of each frequent item set, keyed by frozenset.
    rules_ : list of named tuples
        The rules by falling lift, then confidence, then support. Each has
        ``antecedent`` (A) and ``consequent`` (B) as frozensets, ``support`` P(A, B),
        ``confidence`` P(B | A), ``lift`` P(B | A) / P(B) and ``leverage``
        P(A, B) - P(A) P(B). ``str`` of a rule spells it out.

    See Also
    --------
    SubgroupDiscovery : Find conditions that go with an unusual mix of classes.

    References
    ----------
    Agrawal and Srikant (1994). "Fast algorithms for mining association rules".

    Examples
    --------
    >>> from sklearn_ecoc.descriptive import AssociationRules
    >>> baskets = [
    ...     ["petrol", "newspaper", "coffee"],
    ...     ["petrol", "newspaper", "coffee"],
    ...     ["petrol", "coffee"],
    ...     ["petrol"],
    ... ]
    >>> model = AssociationRules(min_support=0.5, min_confidence=0.8).fit(baskets)
    >>> model.itemsets_[frozenset({"petrol", "coffee"})]
    0.75
    >>> for rule in model.rules_:
    ...     print(rule, round(rule.lift, 2))
    if newspaper then coffee 1.33
    """

    def __init__(
        self,
        *,
        min_support: float = 0.01,
        min_confidence: float = 0.5,
        max_items: int | None = None,
        max_consequent: int | None = 1,
        prune: bool = True,
    ) -> None:
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.max_items = max_items
        self.max_consequent = max_consequent
        self.prune = prune

    def fit(self, X: Rows, y: None = None) -> Self:
        """Mine item sets and rules.

        Parameters
        ----------
        X : list of baskets, array, sparse matrix or data frame
            One of:

            - baskets: a list, series or object array of collections of hashable
              items. None and NaN are padding, and a repeated item counts once;
            - indicators: a matrix or frame of booleans or of 0 and 1, or a sparse one
              of counts. The items are the column names or numbers;
            - categories: any other frame. The items are ``"column=value"``.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted model.
        """
        self._check_parameters()
        baskets = read_baskets(X)
        n_baskets = baskets.matrix.shape[0]
        min_count = least_count(self.min_support, n_baskets)
        items, matrix = _frequent_items(baskets, min_count)

        search = RuleSearch(
            n_baskets,
            min_confidence=self.min_confidence,
            max_consequent=self.max_consequent,
            prune=self.prune,
        )
        n_done = 0
        try:
            for layer in islice(frequent_layers(matrix, min_count), self.max_items):
                search.add(*layer)
                n_done += 1
        except LimitError as error:
            advice = f", or set max_items={n_done}" if n_done else ""
            raise ValueError(f"{error}{advice}.") from None

        itemsets = _as_frozensets(search.layers, items)
        supports = (search.counts / n_baskets).tolist()
        self.rules_ = _as_records(search.rules(), itemsets, search.counts)
        self.itemsets_ = dict(zip(itemsets[1:], supports[1:], strict=True))
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "itemsets_" in state:  # skops stores dicts as JSON, whose keys are text
            state["itemsets_"] = list(state["itemsets_"].items())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "itemsets_" in state:
            self.itemsets_ = dict(state["itemsets_"])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.categorical = True
        tags.input_tags.sparse = True
        tags.input_tags.string = True
        return tags

    def _check_parameters(self) -> None:
        check_share("min_support", self.min_support, allow_zero=False)
        check_share("min_confidence", self.min_confidence)
        check_count("max_items", self.max_items, allow_none=True)
        check_count("max_consequent", self.max_consequent, allow_none=True)
        check_flag("prune", self.prune)


def _frequent_items(baskets: Baskets, min_count: int) -> Baskets:
    """Keep the frequent items, rarest first, which makes for the fewest candidates."""
    items, matrix = baskets
    counts = np.diff(matrix.indptr)
    frequent = np.flatnonzero(counts >= min_count).tolist()
    # Ties go by repr, so that results do not depend on the order within a set.
    frequent.sort(key=lambda column: (counts[column], repr(items[column])))
    return Baskets([items[column] for column in frequent], matrix[:, frequent])


def _as_frozensets(
    layers: list[Layer], items: list[Hashable]
) -> list[frozenset[Hashable]]:
    """The sets of all the layers, after the empty set."""
    objects = np.fromiter(items, dtype=object)
    itemsets: list[frozenset[Hashable]] = [frozenset()]
    for layer in layers:
        itemsets += map(frozenset, zip(*objects[layer.members.T], strict=True))
    return itemsets


def _as_records(
    rules: IntArray, itemsets: list[frozenset[Hashable]], counts: IntArray
) -> list[Rule]:
    n = counts[0]
    n_antecedent, n_consequent, n_both = counts[rules]
    support = n_both / n
    confidence = n_both / n_antecedent
    lift = n_both * n / (n_antecedent * n_consequent)
    leverage = (n_both * n - n_antecedent * n_consequent) / n**2

    order = np.lexsort((-support, -confidence, -lift))
    sides = [map(itemsets.__getitem__, side) for side in rules[:2, order].tolist()]
    measures = np.array([support, confidence, lift, leverage])[:, order].tolist()
    return list(map(Rule._make, zip(*sides, *measures, strict=True)))
