"""Association rules and subgroups beside their peers, and the cost of a refusal.

requirements-descriptive.txt says how to install the peers.
"""

import gzip
import sys
from functools import partial

import numpy as np
import pandas as pd
from data import FOLDER, load, path
from measure import peak_megabytes, print_table, seconds
from threadpoolctl import threadpool_limits

from sklearn_ecoc._inputs.frames.cells import read_feature
from sklearn_ecoc.descriptive import AssociationRules, SubgroupDiscovery
from sklearn_ecoc.descriptive._conditions import propose_families
from sklearn_ecoc.descriptive._quality import wracc
from sklearn_ecoc.descriptive._targets import ClassTarget

if __name__ == "__main__" and not FOLDER:
    print("Skipped: this benchmark needs the data sets in SKLEARN_ECOC_DATA.")
    sys.exit()

import efficient_apriori
import fim
import pysubgroup as ps
from mlxtend import frequent_patterns
from mlxtend.preprocessing import TransactionEncoder

OURS = "sklearn-ecoc"


def compare(title, calls):
    """Print each call's time, that time over ours, and its memory."""
    times = {name: seconds(call) for name, call in calls.items()}
    rows = [
        {
            "tool": name,
            "ms": 1000 * times[name],
            "times ours": times[name] / times[OURS],
            "peak MB": peak_megabytes(call),
        }
        for name, call in calls.items()
    ]
    print_table(title, rows, digits=1)


def load_groceries():
    with gzip.open(path("groceries.txt.gz"), "rt") as lines:
        return [tuple(line.rstrip("\n").split(",")) for line in lines]


def our_rules(baskets, support, confidence):
    # mlxtend and efficient-apriori allow any number of items on the right.
    model = AssociationRules(
        min_support=support, min_confidence=confidence, max_consequent=None, prune=False
    )
    return model.fit(baskets).rules_


def mlxtend_rules(miner, baskets, support, confidence):
    encoder = TransactionEncoder()
    table = pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)
    itemsets = miner(table, min_support=support, use_colnames=True)
    rules = frequent_patterns.association_rules(
        itemsets,
        min_threshold=confidence - 1e-9,  # its rounding loses rules on the limit
        return_metrics=["support", "confidence", "lift", "leverage"],
    )
    return rules.itertuples(index=False)


def efficient_apriori_rules(baskets, support, confidence):
    _, rules = efficient_apriori.apriori(baskets, support, confidence)
    return ((rule.lhs, rule.rhs, rule.support, rule.confidence) for rule in rules)


def pyfim_rules(baskets, support, confidence):
    # Mode "o" applies the support to the whole rule, as the others do.
    rules = fim.arules(
        baskets,
        supp=100 * support,
        conf=100 * confidence,
        zmin=2,
        report="sc",
        mode="o",
    )
    return ((left, [right], *measures) for right, left, *measures in rules)


def by_sides(rules):
    return {(frozenset(r[0]), frozenset(r[1])): r[2:4] for r in rules}


def compare_rules(support, confidence):
    miners = {
        OURS: our_rules,
        "mlxtend fpgrowth": partial(mlxtend_rules, frequent_patterns.fpgrowth),
        "mlxtend apriori": partial(
            mlxtend_rules, partial(frequent_patterns.apriori, low_memory=True)
        ),
        "efficient-apriori": efficient_apriori_rules,
        "pyfim": pyfim_rules,
    }
    task = load_groceries(), support, confidence
    calls = {name: partial(miner, *task) for name, miner in miners.items()}
    ours = by_sides(calls[OURS]())
    for name, call in calls.items():
        theirs = by_sides(call())
        expected = [sides for sides in ours if name != "pyfim" or len(sides[1]) == 1]
        assert theirs.keys() == set(expected), name
        np.testing.assert_allclose(
            [theirs[sides] for sides in expected], [ours[sides] for sides in expected]
        )
    compare(
        f"groceries, support {support}, confidence {confidence}: {len(ours):,} rules\n"
        "(pyfim finds only those with one item on the right; its C memory is not seen)",
        calls,
    )


def as_selector(condition):
    feature, operator, value = condition
    if operator == "==":
        return ps.EqualitySelector(feature, value)
    # pysubgroup's intervals include only their lower end, and credit_g has integers.
    bounds = (-np.inf, value + 1) if operator == "<=" else (value + 1, np.inf)
    return ps.IntervalSelector(feature, *bounds)


def our_conditions(X, is_target, min_size):
    target = ClassTarget(is_target, wracc, True)
    return [
        family.condition(cut)
        for name in X
        for family in propose_families(read_feature(name, X[name]), target, min_size)
        for cut in family.cuts
    ]


def distinct_qualities(result, conditions, X, is_target):
    """pysubgroup's ranking, less idle conditions and mere changes of threshold."""

    def quality(selectors):
        inside = np.all([s.covers(X) for s in selectors], axis=0)
        return np.mean(inside * (is_target - is_target.mean()))

    by_form = {}
    for value, subgroup in result.to_descriptions():
        selectors = set(subgroup.selectors)
        if all(value > 1.01 * quality(selectors - {s}) for s in selectors):
            used = map(conditions.get, selectors)
            form = frozenset(c if c.operator == "==" else c[:2] for c in used)
            by_form.setdefault(form, value)
    return list(by_form.values())


def compare_subgroups(depth, n_features=None):
    X, y = load("credit_g")
    X, is_target = X.iloc[:, :n_features], y == "bad"
    params = {"quality": "wracc", "target": "bad", "max_conditions": depth}
    model = SubgroupDiscovery(**params)
    conditions = {
        as_selector(c): c for c in our_conditions(X, is_target, model.min_size)
    }
    table = X.assign(bad=is_target)

    def search(algorithm, n_results=model.n_subgroups, min_quality=0):
        task = ps.SubgroupDiscoveryTask(
            table,
            ps.BinaryTarget("bad", True),
            list(conditions),
            ps.WRAccQF(),
            result_set_size=n_results,
            depth=depth,
            min_quality=min_quality,
            constraints=[ps.MinSupportConstraint(model.min_size)],
        )
        with np.errstate(invalid="ignore"):  # it divides by empty subgroups
            return algorithm.execute(task)

    # pysubgroup keeps near-duplicates, so its long list should boil down to our top.
    ours = SubgroupDiscovery(**params, max_overlap=1).fit(X, y).subgroups_
    calls = {OURS: partial(model.fit, X, y)}
    for algorithm in (ps.Apriori(use_numba=False), ps.DFS(ps.BitSetRepresentation)):
        long_list = search(algorithm, 10**6, min_quality=ours[-1].quality - 1e-9)
        theirs = distinct_qualities(long_list, conditions, X, is_target)
        np.testing.assert_allclose(theirs[: len(ours)], [s.quality for s in ours])
        calls[f"pysubgroup {type(algorithm).__name__}"] = partial(search, algorithm)
    compare(f"credit_g, depth {depth}, {len(conditions)} conditions: top 10", calls)


def refusal(model, *data):
    try:
        model.fit(*data)
    except ValueError as error:
        return str(error)
    raise AssertionError(f"{model} was not refused")


def show_refusals():
    groceries, (mushroom, _) = load_groceries(), load("mushroom")
    cases = [
        ("groceries", AssociationRules(min_support=0.0001), [groceries]),
        ("mushroom", AssociationRules(), [mushroom]),
        ("mushroom", AssociationRules(min_support=0.1, prune=False), [mushroom]),
        ("mushroom", AssociationRules(min_support=0.1, max_consequent=9), [mushroom]),
        ("credit_g", SubgroupDiscovery(max_conditions=6), load("credit_g")),
        ("optdigits", SubgroupDiscovery(max_conditions=3), load("optdigits")),
    ]
    rows = []
    for name, model, data in cases:
        call = partial(refusal, model, *data)
        print(f"\n{model} on {name}: {call()}")
        cost = {"seconds": seconds(call), "peak MB": peak_megabytes(call)}
        rows.append({"data": name, "model": repr(model), **cost})
    print_table("Refusals", rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        compare_rules(support=0.001, confidence=0.5)
        compare_subgroups(depth=2)
        compare_subgroups(depth=3)
        show_refusals()
