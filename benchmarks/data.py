"""The benchmarks' data: public sets in SKLEARN_ECOC_DATA, else bundled ones."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

FOLDER = os.environ.get("SKLEARN_ECOC_DATA")
# What takes long to make is kept here, outside the repository.
CACHE = Memory(Path.home() / ".cache" / "sklearn-ecoc", verbose=0)
TWELVE_SETS = [
    "glass",
    "vowel",
    "segment",
    "yeast",
    "ecoli",
    "dermatology",
    "soybean",
    "vehicle",
    "satimage",
    "pendigits",
    "optdigits",
    "letter",
]
OTHER_SETS = ["abalone", "banking77", "plants100_margin"]
RAW_TABLES = [
    *("ames_neighborhood", "anneal", "car", "cardiotocography", "cmc", "covertype"),
    *("eucalyptus", "hpc_data", "hypothyroid", "leaf_flavia", "loan_grade", "splice"),
    *("steel_plates", "student_dropout", "waveform"),
]
BUSINESS_TABLES = [
    *("airbnb_room_type", "austin_shelter", "bird_strike_phase", "clothing_rating"),
    *("diabetes_readmission", "employee_department", "spotify_genre"),
    *("videogame_genre", "water_pumps", "wine_variety"),
]
BUNDLED_SETS = ["iris", "wine", "digits"]
SETS = TWELVE_SETS if FOLDER else BUNDLED_SETS


def path(filename):
    """The path of a file in the data folder, which must be set."""
    return Path(FOLDER) / filename


def load(name):
    """Features as a frame and labels as an array."""
    if name in BUNDLED_SETS:
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        return X, y.to_numpy()
    table = pd.read_csv(path(f"{name}.csv.gz"))
    return table.drop(columns="class"), table["class"].to_numpy()


def standard_split(name, *, max_rows=4500, seed=0):
    """At most ``max_rows`` rows, a stratified third held out, standardised."""
    X, y = load(name)
    if len(y) > max_rows:
        X, _, y, _ = train_test_split(
            X, y, train_size=max_rows, stratify=y, random_state=seed
        )
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=1 / 3, stratify=y, random_state=seed
    )
    prepare = make_pipeline(SimpleImputer(), StandardScaler()).fit(X_train)
    return prepare.transform(X_train), prepare.transform(X_test), y_train, y_test


def banking77(**params):
    """The standard split as TF-IDF, with these parameters for the vectoriser."""
    frame, y = load("banking77")
    texts, n = frame.iloc[:, 0], 10_003
    words = TfidfVectorizer(**params).fit(texts[:n])
    return words.transform(texts[:n]), words.transform(texts[n:]), y[:n], y[n:]


def load_raw(name):
    """Features and labels, as ``read_csv`` gives them."""
    folder = "business/" if name in BUSINESS_TABLES else "raw/"
    folder = "" if name in (*TWELVE_SETS, *OTHER_SETS) else folder
    # Some levels are spelled like a missing value.
    table = pd.read_csv(
        path(f"{folder}{name}.csv.gz"), keep_default_na=False, na_values=[""]
    )
    y = table.pop("class")
    return table, y.astype(str) if name in BUSINESS_TABLES else y


def raw_split(name, *, max_rows=3000, seed=0):
    """At most ``max_rows`` rows, no class under 8, and a stratified third held out."""
    X, y = load_raw(name)
    rows = np.random.default_rng(seed).permutation(len(y))[:max_rows]
    X, y = X.iloc[rows], y.iloc[rows]
    is_common = y.map(y.value_counts()) >= 8
    X, y = X[is_common], y[is_common].to_numpy()
    return train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=seed)


def text_split(name):
    """The standard split of a set of texts, without those that have no class."""
    X, y = load_raw(name)
    part = X.get("split", np.where(np.arange(len(y)) < 10_003, "train", "test"))
    train, test = ((part == p) & (y != "oos") for p in ("train", "test"))
    texts = X["text"]
    return (
        list(texts[train]),
        list(texts[test]),
        y[train].to_numpy(),
        y[test].to_numpy(),
    )


class MiniLM:
    """all-MiniLM-L6-v2 in onnxruntime. It is downloaded, and its answers are cached."""

    def encode(self, texts):
        return _embed(list(texts))


@CACHE.cache
def _embed(texts):
    """Mean pooled, and of unit length."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession, SessionOptions
    from tokenizers import Tokenizer

    model, options = "Xenova/all-MiniLM-L6-v2", SessionOptions()
    options.intra_op_num_threads = 1
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    tokenizer.enable_padding()
    session = InferenceSession(hf_hub_download(model, "onnx/model.onnx"), options)
    X = np.empty((len(texts), 384), np.float32)
    # Texts of one length go together, so that little is padding.
    order = np.argsort(list(map(len, texts)))
    for rows in np.array_split(order, len(texts) // 32 + 1):
        tokens = tokenizer.encode_batch([texts[row] for row in rows])
        ids = np.array([each.ids for each in tokens])
        mask = np.array([each.attention_mask for each in tokens])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        X[rows] = np.einsum("nt,ntd->nd", mask, session.run(None, inputs)[0])
    return normalize(X)


def embedded_split(name):
    """``text_split`` as sentence embeddings."""
    texts, test_texts, y, y_test = text_split(name)
    return _embed(texts), _embed(test_texts), y, y_test
