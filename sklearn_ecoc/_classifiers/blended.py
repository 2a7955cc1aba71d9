"""One classifier for any table or text."""

from collections.abc import Callable, Iterator, Mapping
from itertools import compress
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn import config_context
from sklearn.utils import InputTags, Tags, check_consistent_length, check_scalar

from .._folds.cross_fit import make_folds
from .._folds.features import Features
from .._inputs.classes.labels import require_two_classes
from .._inputs.classes.relabelling import per_class
from .._inputs.frames.cells import category_order
from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.class_params import warn_of_undone_weights
from .._inputs.wrapped.estimators import draw_seed
from .._members.base import FittedMember
from .._members.stack import Stack, Verdict, fit_stack, row_chunks
from .._members.subclasses.duels import as_features
from .._members.subclasses.typicality import Typicality
from .._members.task import Candidate, Task
from .._runtime.options import check_n_classes, check_n_jobs
from .._runtime.ranges import log_of
from .._runtime.types import (
    CV,
    Estimator,
    FeatureKinds,
    FloatArray,
    Labels,
    Rows,
    Seed,
    TextEncoder,
    Value,
)
from .._tables.encoders import DenseEncoder
from .._tables.reader import TableReader
from .._tables.subjects import with_unknown_subjects
from .._tables.table import Table
from .._tables.vectors import check_text_encoder
from ..decoding._softmax import MAX_CLASSES
from .blend_novelty import KnownWords, learn_typicality
from .blend_view import BlendViewMixin
from .choose_members import (
    Members,
    all_take_sparse,
    check_estimators,
    choose_members,
    is_pair,
)
from .scores import ChunkedScoresMixin, ScoreClassifier


class BlendParts(NamedTuple):
    """What a fitted blend is made of, for the code that explains or exports it."""

    reader: TableReader
    stack: Stack[FittedMember]
    names: list[str]
    #: One for each member of the stack; None for a member that takes X as it came.
    encoders: list[Any]
    #: An encoder, and what measures the rows that it gives; None without dense ones.
    typicality: tuple[DenseEncoder, Typicality] | None
    #: The scores of rows as they were read, and as they were given.
    scores: Callable[[Table, Rows], FloatArray]


class BlendedClassifier(BlendViewMixin, ChunkedScoresMixin, ScoreClassifier):
    """Classify a table or texts as they come, with calibrated probabilities.

    It tells numbers, categories, dates and free text apart, and takes gaps. Several
    *members* are fitted: duels between sub-classes, a forest and boosting for a table,
    and a linear SVM for text. One softmax weighs them by how they do on held-out rows,
    and a member that adds nothing is not kept. See :ref:`blend`.

    Parameters
    ----------
    estimators : list, default=None
        The members to try: any of "subclasses", "forest", "boosting", "linear",
        "margin_boosting" and "vectors", and ``(name, estimator)`` pairs for other
        classifiers, which get X as it was given. Their parameters are reached as
        ``name__parameter``. By default, those of the six that suit the data.
    feature_kinds : dict, default=None
        From a feature's name or position to "number", "category", "date", "text",
        "vector" or "ignored". The kinds of other features are guessed. See
        :ref:`tables`.
    text_encoder : object, default=None
        A pretrained transformer of texts, or any object with ``encode(texts)``, such as
        a ``SentenceTransformer``. It is never fitted. See :ref:`text_encoder`.
    class_weight : dict or "balanced", default=None
        Multiplies the final probabilities, which are then no longer risks. "balanced"
        gives those of equally common classes.
    cv : int, splitter, iterable or "in_sample", default=5
        The folds that the softmax learns from. See :ref:`out_of_fold`.
    random_state : int, RandomState instance or None, default=None
        Seeds the members, unless they have a seed of their own.
    n_jobs : int, default=None
        The number of folds to fit at once, through joblib.
    verbose : int, default=0
        1 says how each feature is read, which members are tried and kept, and why
        others are not, and shows the progress of the fits.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    feature_kinds_ : dict
        The kind of each feature, by its name or position.
    report_ : dict
        A table for ``pandas.DataFrame``, with a row for each member and for "blend":
        ``member``, its held-out ``accuracy`` and ``log_loss``, and whether it is
        ``kept``.
    n_features_in_ : int
        The number of features; 1 for a sequence of texts.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    SubclassCodeClassifier : The first member alone, which is quicker on dense numbers.
    CalibratedCodeClassifier : The same softmax around your own binary estimator.

    References
    ----------
    Wolpert (1992). Stacked generalization.

    Examples
    --------
    >>> from sklearn_ecoc import BlendedClassifier
    >>> X = [["red", 7.5], ["green", None], ["Yellow", 19.0], ["yellow", None]] * 10
    >>> y = ["apple", "apple", "banana", "banana"] * 10
    >>> model = BlendedClassifier(random_state=0).fit(X, y)
    >>> model.feature_kinds_
    {0: 'category', 1: 'number'}
    >>> model.predict([["YELLOW", 18]]).tolist()
    ['banana']
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    _pairwise_ = False

    def __init__(
        self,
        estimators: Members | None = None,
        *,
        feature_kinds: FeatureKinds | None = None,
        text_encoder: TextEncoder | None = None,
        class_weight: Mapping[Value, float] | str | None = None,
        cv: CV = 5,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimators = estimators
        self.feature_kinds = feature_kinds
        self.text_encoder = text_encoder
        self.class_weight = class_weight
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Rows,
        y: Labels,
        sample_weight: ArrayLike | None = None,
        groups: Labels | None = None,
    ) -> Self:
        """Read the features, fit the members, and learn how to weigh them.

        Parameters
        ----------
        X : table or sequence of texts
            An array, a sparse matrix, a pandas, polars or Arrow frame, a list of dicts,
            or one text for each sample.
        y : array-like of shape (n_samples,)
            The labels, of two or more classes. The order of an ordered categorical
            is used.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights. A class with no weight is never predicted.
        groups : array-like of shape (n_samples,), default=None
            Related rows, such as one customer's, which stay in one fold.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        # The members are given their weights by name, whatever they request.
        with self._fitting(afresh=True), config_context(enable_metadata_routing=False):
            data = self._check_data(X, y, sample_weight, groups)
            self.classes_, totals = data.classes, data.class_totals()
            self._has_weight_, factors = totals > 0, self._class_factors(totals)
            if self.class_weight is None:
                for name, member in self._given().items():
                    warn_of_undone_weights(member, f"member {name}")
            ordered_y = take_rows(y, data.rows_to_fit()) if category_order(y) else None
            cv, given = self.cv, data
            data, renumbered = given.without_weightless_rows()
            if not (given.weights.all() or isinstance(cv, Integral | str | None)):
                # The user's own folds are meant for all the rows.
                cv = [list(map(renumbered, split)) for split in make_folds(cv, given)]

            reader, table = TableReader.learn(data.X, data.y, self.feature_kinds)
            self._keep_reader(reader)
            if self.verbose:
                self._print_features()
            data.features = Features.of_table(reader, table)
            self._known_words_ = [KnownWords.learn(texts) for texts in table.texts.T]
            seed = draw_seed(self.random_state)
            hidden = with_unknown_subjects(table, data.y, seed)
            task = Task(
                data,
                hidden,
                ordered_y,
                seed,
                self.n_jobs,
                self.text_encoder,
                hidden is not table,
            )
            candidates = choose_members(self.estimators, task, self.verbose)
            stack, verdicts = fit_stack(
                [c.member for c in candidates], data, cv, self.verbose
            )
            self._members_, self._slopes_ = stack.members, stack.slopes
            self._typicality_ = learn_typicality(task, stack.members, reader)
            self._biases_ = stack.biases + log_of(factors)
            self._keep_outcome(candidates, verdicts)
        return self

    def _check_data(
        self, X: Rows, y: Labels, sample_weight: ArrayLike | None, groups: Labels
    ) -> TrainingData:
        check_estimators(self.estimators)
        if taken := self._given().keys() & {*super().get_params(deep=False), "blend"}:
            raise ValueError(f"A member cannot be named {taken.pop()!r}. Rename it.")
        if any("__" in name for name in self._given()):
            raise ValueError(
                f"A member's name cannot hold '__'; got {list(self._given())}."
            )
        check_scalar(self.verbose, "verbose", Integral, min_val=0)
        check_n_jobs(self.n_jobs)
        check_text_encoder(self.text_encoder)
        data = TrainingData.check(self, None, None, X, y, sample_weight, {})
        check_n_classes(len(data.classes), MAX_CLASSES, type(self).__name__)
        require_two_classes(data.classes[data.class_totals() > 0])
        if groups is not None:
            check_consistent_length(data.y, groups)
            data.params.splitter["groups"] = groups
        return data

    def _class_factors(self, totals: FloatArray) -> FloatArray:
        """What each class's probability is multiplied by; 0 for one without weight."""
        factors = np.ones(len(totals))
        if isinstance(self.class_weight, Mapping):
            factors = per_class("class_weight", self.class_weight, self.classes_, 1.0)
            factors = factors.astype(np.float64)
        elif isinstance(self.class_weight, str) and self.class_weight == "balanced":
            factors = 1 / np.where(totals > 0, totals, 1)
        elif self.class_weight is not None:
            raise ValueError(
                "class_weight must be None, 'balanced' or a dict; got "
                f"{self.class_weight!r}."
            )
        factors = factors * (totals > 0)
        if not (np.all((factors >= 0) & (factors < np.inf)) and factors.any()):
            raise ValueError(
                "class_weight must be finite, 0 or more, and above 0 for some class; "
                f"got {self.class_weight!r}."
            )
        return factors

    def _keep_outcome(
        self, candidates: list[Candidate], verdicts: list[Verdict]
    ) -> None:
        accuracies, losses, are_kept = map(list, zip(*verdicts, strict=True))
        self._names_ = [c.name for c in compress(candidates, are_kept)]
        self._encoders_ = [c.encoder for c in compress(candidates, are_kept)]
        self.report_ = {
            "member": [*(candidate.name for candidate in candidates), "blend"],
            "accuracy": accuracies,
            "log_loss": losses,
            "kept": are_kept,
        }
        if self.verbose:
            self._print_report()

    def score_samples(self, X: Rows) -> FloatArray:
        """Say how like the training rows of its predicted class each sample is.

        Parameters
        ----------
        X : table or sequence of texts
            As in ``fit``.

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            At most 0, and higher is more like, as in scikit-learn's outlier detectors.
            On texts or sparse X alone, it is the highest log-probability. A text with
            far more unknown words than usual lowers it. See :ref:`novelty`.
        """
        return self._scores_and_typicality(self._check_X(X))[1]

    def _scores_and_typicality(self, X: Rows) -> tuple[FloatArray, FloatArray]:
        table = self._read(X)
        scores = self._scores_of_table(table, X)
        if self._typicality_ is None:
            found = log_softmax(scores, axis=1).max(axis=1)
        else:
            encode, typicality = self._typicality_
            found = typicality(as_features(encode(table)), scores.argmax(axis=1))
        for at, words in enumerate(self._known_words_):
            found = found - words.surprise(table.texts[:, at])
        return scores, found

    def _stack(self) -> Stack[FittedMember]:
        return Stack(self._members_, self._slopes_, self._biases_)

    def _parts(self) -> BlendParts:
        return BlendParts(
            self._reader_,
            self._stack(),
            self._names_,
            self._encoders_,
            self._typicality_,
            self._scores_of_table,
        )

    def _assumes_training_prior(self) -> bool:
        return self.class_weight is None

    def _chunks_of_scores(self, X: Rows) -> Iterator[FloatArray]:
        return self._chunks_of_table(self._read(X), X)

    def _read(self, X: Rows) -> Table:
        return self._reader_.read(X, type(self).__name__)

    def _scores_of_table(self, table: Table, X: Rows) -> FloatArray:
        """X is needed only if a member of the user's own is kept."""
        return np.concatenate(list(self._chunks_of_table(table, X)))

    def _chunks_of_table(self, table: Table, X: Rows) -> Iterator[FloatArray]:
        stack = self._stack()
        X = self._reader_.as_at_fit(X) if None in self._encoders_ else None
        for part in row_chunks(stack.members, len(table)):
            own = table[part]
            yield stack.scores(
                *(
                    own.encoded(encode) if encode else take_rows(X, part)
                    for encode in self._encoders_
                )
            )

    def _given(self) -> dict[str, Any]:
        entries = self.estimators if isinstance(self.estimators, list | tuple) else ()
        return dict(filter(is_pair, entries))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the parameters, and if ``deep``, the named members and theirs.

        Parameters
        ----------
        deep : bool, default=True
            Whether to include the members.

        Returns
        -------
        params : dict
            A member's parameters are named ``name__parameter``.
        """
        params = super().get_params(deep)
        for name, member in self._given().items() if deep else ():
            own = member.get_params() if hasattr(member, "get_params") else {}
            params |= {name: member} | {f"{name}__{k}": v for k, v in own.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, replace named members, or set theirs.

        Parameters
        ----------
        **params : dict
            Any of the keys of :meth:`get_params`.

        Returns
        -------
        self : object
            This classifier.
        """
        self.estimators = params.pop("estimators", self.estimators)
        if new := {name: params.pop(name) for name in self._given() if name in params}:
            self.estimators = [
                (entry[0], new.get(*entry)) if is_pair(entry) else entry
                for entry in self.estimators
            ]
        return super().set_params(**params)

    def _wrapped(self) -> Estimator:
        return None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        sparse = all_take_sparse(self.estimators)
        tags.input_tags = InputTags(sparse=sparse, string=True, allow_nan=True)
        return tags
