"""The one cross-fit, on members that record what they are shown."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklearn_ecoc._inputs.training_data import TrainingData
from sklearn_ecoc._members.base import FittedMember, Member
from sklearn_ecoc._members.stack import fit_stack


@dataclass
class Memory(FittedMember):
    """Knows the class of each training row, by the row's number, and nothing else."""

    answers: np.ndarray
    known_classes = np.arange(3)

    def summaries(self, X):
        return self.answers[None, X[:, 0].astype(int)]


@dataclass
class Memoriser(Member):
    usual_slopes = (1.0,)

    def fit(self, rows, fold=None):
        answers = np.zeros((len(self.data.y), 3))
        answers[rows, self.data.y[rows]] = 1
        return Memory(answers)


@dataclass
class Hinter(Member):
    """Names the right class for 80% of all rows, whatever it is fitted on."""

    usual_slopes = (1.0,)
    fitted_on: list = field(default_factory=list)

    def fit(self, rows, fold=None):
        self.fitted_on.append(self.training_data(rows).y)
        is_wrong = np.arange(len(self.data.y)) % 5 == 0
        return Memory(np.eye(3)[(self.data.y + is_wrong) % 3])


def numbered_rows(y):
    X = np.arange(len(y))[:, None]
    return TrainingData.check(None, None, None, X, y, None, {})


def test_members_are_judged_by_rows_that_they_have_not_seen():
    data = numbered_rows(np.arange(600) % 3)
    stack, (memoriser, hinter, blend) = fit_stack(
        [Memoriser(data), Hinter(data)], data, 5
    )
    assert not memoriser.is_kept
    assert memoriser.accuracy < 0.4
    assert hinter.is_kept
    assert np.isclose(hinter.accuracy, 0.8)
    # The best that one slope can do: 0.8 for the hint, and 0.1 for each other class.
    assert abs(blend.log_loss + 0.8 * np.log(0.8) + 0.2 * np.log(0.1)) < 0.01
    assert len(stack.members) == 1


def test_a_member_with_a_limit_on_its_rows_keeps_small_classes_whole():
    data = numbered_rows(np.repeat([0, 1, 2], [20, 500, 1000]))
    member = Hinter(data, most_rows=420)
    fit_stack([member], member.data, 5)
    assert_array_equal(np.bincount(member.fitted_on[-1]), [20, 200, 200])


@dataclass
class Guesser(Hinter):
    def fit(self, rows, fold=None):
        return Memory(0 * super().fit(rows, fold).answers)


@pytest.mark.parametrize(("n_rows", "n_fits"), [(1200, 1), (600, 5)])
def test_a_first_fold_of_enough_rows_ends_a_member_that_adds_nothing(n_rows, n_fits):
    data = numbered_rows(np.arange(n_rows) % 3)
    members = [Guesser(data), Hinter(data)]
    _, (guesser, hinter, _) = fit_stack(members, data, 5)
    assert [len(member.fitted_on) for member in members] == [n_fits, 6]
    assert np.isclose(guesser.log_loss, np.log(3), atol=0.01)
    assert np.isclose(hinter.accuracy, 0.8)
