"""Which systems there are, and what can be set on each. This needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple


class ExperimentError(Exception):
    """The experiment cannot be run as asked. The text says why, and what to do."""


def _option(default: Any, help: str, kind: type = int, low: float = 1, high: float = 10_000) -> Any:
    return field(default=default, metadata={"help": help, "kind": kind, "low": low, "high": high})


@dataclass(frozen=True)
class Settings:
    """The defaults are Khanal et al.'s for their BiLSTM taggers, where they give one."""

    base: str = _option("", "the pretrained model: a name on the Hugging Face hub, or a folder", str)
    glove: str = _option("", "a text file of GloVe vectors; without one, word vectors are learned", str)
    clean: bool = _option(False, "read handles as 'user', and leave out links and symbols", bool)
    seed: int = _option(0, "the same seed gives the same figures", int, 0, 2**31)
    epochs: int = _option(50, "at most this many; the one that does best on dev is kept")
    patience: int = _option(5, "stop after this many epochs without a better dev score")
    batch_size: int = _option(32, "posts, or pairs, in a batch")
    rate: float = _option(1e-3, "AdamW's learning rate", float, 1e-8, 1)
    encoder_rate: float = _option(None, "that of the encoder's layers, if it is to differ", float, 1e-8, 1)
    decay: float = _option(1e-2, "weight decay", float, 0, 1)
    clip: float = _option(5.0, "the longest that a gradient may be", float, 1e-3)
    dropout: float = _option(0.5, "before and after the BiLSTM", float, 0, 0.95)
    hidden: int = _option(256, "the BiLSTM's units in each direction", int, 1, 2048)
    tuned_layers: int = _option(3, "how many of the encoder's top layers are trained", int, 0)
    mtl_layer: int = _option(None, "the layer, from 0, that feeds the untyped head; else the lowest tuned one", int, 0)
    mtl_factor: float = _option(0.2, "the weight of the untyped head's loss", float, 0, 100)
    longest_span: int = _option(None, "in words; else long enough for 99% of train's mentions", int, 1, 30)
    gazetteer_only: bool = _option(False, "leave out of the candidates the places that train's links gave a name", bool)
    nominatim: bool = _option(False, "take candidates from your own Nominatim, not the offline gazetteer", bool)


OPTIONS = {option.name: option.metadata for option in fields(Settings)}


class System(NamedTuple):
    title: str
    task: str  # "tagging" or "linking"
    uses: tuple[str, ...]  # its settings
    defaults: Mapping[str, Any] = {}  # where they are not those of `Settings`
    bases: Mapping[str, str] = {}  # for English, Arabic, and both together

    @property
    def papers(self) -> list[str]:
        """The bases that the papers used: ours for English, and MARBERT."""
        return [base for language, base in self.bases.items() if language == "en" or base == _BERTS["ar"]]


_TRAINING = ("seed", "epochs", "patience", "batch_size", "rate", "decay", "clip")
_BILSTM = ("clean", *_TRAINING, "dropout", "hidden")
_BERT = ("base", *_BILSTM, "encoder_rate", "tuned_layers")
_LINKING = ("gazetteer_only", "nominatim")
_BERTS = {
    "en": "google-bert/bert-base-cased",
    "ar": "UBC-NLP/MARBERT",
    "both": "google-bert/bert-base-multilingual-cased",
}
_LUKES = {"en": "studio-ousia/luke-base", "ar": "studio-ousia/mluke-base", "both": "studio-ousia/mluke-base"}
_FINE_TUNING = {"epochs": 5, "batch_size": 8, "rate": 5e-5, "clip": 1.0, "tuned_layers": 24}

SYSTEMS = {
    "crf": System("CRF (Stanford NER's kind)", "tagging", ("clean", "seed")),
    "cnn-bilstm-crf": System("CNN-BiLSTM-CRF", "tagging", ("glove", *_BILSTM)),
    "cnn-bilstm-crf-mtl": System("CNN-BiLSTM-CRF, MTL", "tagging", ("glove", *_BILSTM, "mtl_factor")),
    "bert-bilstm-crf": System("BERT-BiLSTM-CRF", "tagging", _BERT, {}, _BERTS),
    "bert-bilstm-crf-mtl": System("BERT-BiLSTM-CRF, MTL", "tagging", (*_BERT, "mtl_layer", "mtl_factor"), {}, _BERTS),
    "luke": System(
        "LUKE", "tagging", ("base", "clean", *_TRAINING, "tuned_layers", "longest_span"), _FINE_TUNING, _LUKES
    ),
    "default": System("Toponymist's tagger", "tagging", ("base", "seed", "epochs"), {"epochs": None}),
    "gazetteer": System("Gazetteer order", "linking", _LINKING),
    "hierarchy": System("Hierarchy (GeoLocator 2)", "linking", _LINKING),
    "hierarchy-population": System("Hierarchy and population (GeoLocator 3)", "linking", _LINKING),
    "svm": System("SVM (geoparsepy's kind)", "linking", _LINKING),
    "bert-lmd": System(
        "BERT-LMD",
        "linking",
        ("base", *_TRAINING, "tuned_layers", *_LINKING),
        _FINE_TUNING | {"rate": 2e-5},
        _BERTS | {"en": "google-bert/bert-large-cased"},
    ),
    "default-ranker": System("Toponymist's ranker", "linking", _LINKING),
}
TRANSFERS = {"zero-shot": "zero-shot", "embedding": "embedding-level", "model": "model-level"}


def settings_for(name: str, given: Mapping[str, Any]) -> Settings:
    """Those that the system has no use for are left out."""
    used = {option: value for option, value in checked(given).items() if option in SYSTEMS[name].uses}
    return replace(Settings(**SYSTEMS[name].defaults), **used)


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    for option, value in given.items():
        about = OPTIONS[option]
        if about["kind"] in (int, float) and not about["low"] <= value <= about["high"]:
            raise ExperimentError(f"{flag(option)} must be from {about['low']:g} to {about['high']:,}.")
    return dict(given)


def check_transfer(name: str, mode: str) -> None:
    if mode and SYSTEMS[name].task != "tagging":
        raise ExperimentError("Transfer is for taggers.")
    if mode in ("embedding", "model") and "rate" not in SYSTEMS[name].uses:
        raise ExperimentError(f"{name} cannot go on from another model. Use zero-shot transfer, or a BiLSTM or LUKE.")


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")
