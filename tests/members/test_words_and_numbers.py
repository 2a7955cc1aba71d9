"""The linear member, the boosting on its margins, and pretrained text encoders."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from sklearn_ecoc import BlendedClassifier, TableEncoder
from sklearn_ecoc._members.linear import LinearMember
from sklearn_ecoc._tables.terms import Terms

blend = partial(BlendedClassifier, random_state=0)
MEANINGS = {"card": 0, "visa": 0, "loan": 1, "debt": 1, "fee": 2, "cost": 2}


class Thesaurus:
    """Stands in for a pretrained model: it knows words that training lacks."""

    def __init__(self, spoil=lambda vectors: vectors):
        self.spoil, self.seen = spoil, []

    def encode(self, texts):
        self.seen += texts
        return self.spoil(np.eye(3)[[MEANINGS[text.split()[-1]] for text in texts]])


def messages(words, n=90):
    y = np.arange(n) % 3
    return [f"{'please ' * (i % 4)}my {words[c]}" for i, c in enumerate(y)], y


TRAIN, NEW = messages(["card", "loan", "fee"]), messages(["visa", "debt", "cost"])


@pytest.mark.parametrize(
    "params", [{"ngram_range": (1, 2)}, {"ngram_range": (3, 4), "analyzer": "char_wb"}]
)
def test_terms_are_those_of_scikit_learn(params):
    texts = ["Lost  my card, my CARD", "a fee", "", "İki ödeme\tfee fee"]
    plain = TfidfVectorizer(sublinear_tf=True, **params).fit(texts)
    for new in texts, ["cards and fees", " "], [""]:
        found = Terms.learn(texts, 1000, 1, **params)(new)
        assert_allclose(found.toarray(), plain.transform(new).toarray())


def test_words_are_whole_in_any_script():
    encoder = TableEncoder().fit(["मेरा कार्ड खो गया", "שָׁלוֹם עולם", "荷物"])
    assert {"x0_word_कार्ड", "x0_word_שָׁלוֹם", "x0_word_荷 物"} <= {
        *encoder.get_feature_names_out()
    }


def test_the_linear_member_follows_a_curve():
    X = np.random.default_rng(0).normal(size=(600, 1))
    y = abs(X[:, 0]) > 0.7
    assert blend(["linear"]).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.93


@pytest.mark.parametrize(
    ("signal", "is_expected"), [(0, lambda C: C < 0.2), (1, lambda C: C > 0.2)]
)
def test_the_linear_member_picks_its_c_and_makes_no_last_fit(
    signal, is_expected, monkeypatch
):
    def fit(self, X, *arguments):
        fits.append((self.C, X.shape[0]))
        return plain_fit(self, X, *arguments)

    fits, plain_fit = [], LinearSVC.fit
    monkeypatch.setattr(LinearSVC, "fit", fit)
    y = np.arange(300) % 3
    noise = np.random.default_rng(0).random((300, 200)) < 0.05
    blend().fit(sparse.csr_array(np.hstack([noise, signal * np.eye(3)[y]])), y)
    assert {n_rows for _, n_rows in fits} == {240}
    assert is_expected(fits[-1][0])


@pytest.mark.parametrize("cv", [5, ShuffleSplit(2, test_size=0.4, random_state=0)])
def test_margin_boosting_learns_how_words_bear_on_numbers(cv):
    rng = np.random.default_rng(0)
    is_urgent, size = rng.random(900) < 0.5, rng.normal(size=900)
    filler = rng.choice([f"w{c}{d}" for c in "abcdef" for d in "abcdef"], (900, 3))
    notes = [
        " ".join([*f, "urgent" if u else "later"])
        for f, u in zip(filler, is_urgent, strict=True)
    ]
    X = pd.DataFrame({"note": notes, "size": size})
    # The word tells class 0 from class 1, but which is which turns on the size.
    y = np.where(size > 0.6, ~is_urgent, is_urgent)
    model = blend(["linear", "boosting", "margin_boosting"], cv=cv).fit(
        X[:600], y[:600]
    )
    assert max(model.report_["accuracy"][:2]) < 0.8
    assert model.score(X[600:], y[600:]) > 0.95


def test_a_text_encoder_knows_new_words_and_sees_each_text_once():
    encoder = Thesaurus()
    model = blend(text_encoder=encoder).fit(*TRAIN)
    assert sorted(encoder.seen) == sorted(set(TRAIN[0]))
    assert model.report_["member"] == ["linear", "vectors", "blend"]
    assert blend(["vectors"], text_encoder=encoder).fit(*TRAIN).score(*NEW) == 1
    assert len(model.predict([""])) == 1


@pytest.mark.parametrize(
    "encoder",
    [HashingVectorizer(), FrozenEstimator(TfidfVectorizer().fit(TRAIN[0]))],
    ids=["stateless", "frozen"],
)
def test_a_transformer_as_text_encoder_in_a_search(encoder):
    search = GridSearchCV(blend(["vectors"], cv=2), {"text_encoder": [encoder]}, cv=2)
    assert search.fit(*TRAIN).best_score_ == 1


def test_features_of_the_kind_vector_get_that_member_too():
    y = np.arange(90) % 3
    X = pd.DataFrame(
        {"v": list(np.eye(3)[y] + np.random.default_rng(0).random((90, 3)) / 2)}
    )
    assert blend(["vectors"]).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("make", [blend, TableEncoder])
@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (Thesaurus(lambda v: v[1:]), "a row of numbers for each"),
        (Thesaurus(lambda v: v[:, 0]), "a row of numbers for each text"),
        (Thesaurus(lambda v: v * np.nan), "NaN or infinity for the text 'my card'"),
        (TfidfVectorizer(), "FrozenEstimator"),
        ("all-MiniLM-L6-v2", "such as a SentenceTransformer"),
    ],
)
def test_a_bad_text_encoder(make, encoder, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make(text_encoder=encoder).fit(*TRAIN)


def test_a_text_encoder_whose_width_has_changed():
    model = blend(["vectors"], text_encoder=(encoder := Thesaurus())).fit(*TRAIN)
    encoder.spoil = lambda vectors: vectors[:, :2]
    with pytest.raises(ValueError, match="gives 2 numbers for a text, but gave 3"):
        model.predict(NEW[0])


@pytest.mark.parametrize("is_sparse", [False, True])
def test_the_table_encoder_adds_the_vectors(is_sparse):
    encoder = TableEncoder(text_encoder=Thesaurus(), sparse_output=is_sparse).fit(
        *TRAIN
    )
    found = sparse.csr_array(encoder.transform(NEW[0])).toarray()
    assert found.shape[1] == len(names := encoder.get_feature_names_out())
    assert names[-1] == "x0_vector_2"
    assert_allclose(found[:, -3:], np.eye(3)[NEW[1]] * (0.5 if is_sparse else 3**0.5))


@pytest.mark.parametrize("name", ["vectors", "margin_boosting"])
def test_a_member_of_ones_own_may_bear_a_new_name(name, iris):
    assert blend([(name, GaussianNB())]).fit(*iris).score(*iris) > 0.9


def test_verbose_counts_the_fits(capsys):
    blend(text_encoder=Thesaurus(), verbose=1).fit(*TRAIN)
    assert "12/12" in capsys.readouterr().err


@pytest.mark.parametrize(
    "cv", [5, [(np.arange(225), np.arange(225, 300))], "in_sample"]
)
def test_the_margins_that_are_boosted_do_not_give_random_labels_away(cv, monkeypatch):
    def record(self):
        seen.append(margins := held_out_margins(self))
        return margins

    seen, held_out_margins = [], LinearMember.held_out_margins
    monkeypatch.setattr(LinearMember, "held_out_margins", record)
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"note": [f"{rng.bytes(3).hex()} {rng.bytes(3).hex()}" for _ in range(300)]}
    )
    y = rng.integers(2, size=300)
    blend(["margin_boosting"], cv=cv).fit(X.assign(size=rng.random(300)), y)
    assert np.mean(seen[0].argmax(axis=1) == y) < 0.6


def test_an_encoder_that_is_not_used_warns(iris):
    for model, data in [
        (blend(["linear"], text_encoder=Thesaurus()), TRAIN),
        (blend(["linear"], text_encoder=Thesaurus()), iris),
        (TableEncoder(text_encoder=Thesaurus()), iris),
    ]:
        with pytest.warns(UserWarning, match="text_encoder is not used"):
            model.fit(*data)


def test_long_texts_keep_no_term_of_a_single_text():
    def words(length):
        texts = [f"{word} {'again ' * length}" for word in ("card", "card", "loan")]
        return set(TableEncoder().fit(texts).get_feature_names_out())

    assert {"x0_word_loan", "x0_chars_car"} <= words(16) - words(17)
