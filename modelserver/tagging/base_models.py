"""Finding a base model's files. This needs no torch, so it costs little to learn that there are none."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

PLACE_LABELS = ("LOC", "GPE", "FAC", "LOCATION")
# For each language, hub names in order of preference: the first that can be had is used.
DEFAULT_BASES = {
    "en": ["dslim/distilbert-NER"],
    "ar": ["Davlan/distilbert-base-multilingual-cased-ner-hrl", "distilbert/distilbert-base-multilingual-cased"],
}
# What is tuned instead where there is a GPU, on which size costs little.
GPU_BASES = {"en": ["dslim/bert-base-NER"], "ar": ["FacebookAI/xlm-roberta-base"]}
# These have safetensors only in a conversion that the hub made, and that their owners have not merged.
REVISIONS = {"UBC-NLP/MARBERT": "refs/pr/1"}
# Nothing that is a pickle, or code.
_FILES = ["config.json", "model*.safetensors*", "tokenizer*", "*_tokens*.json", "vocab.*", "merges.txt", "*.model"]


class WeightsUnavailable(Exception):
    """Its text says why."""


class Base(NamedTuple):
    name: str
    folder: Path

    @property
    def finds_places(self) -> bool:
        config = json.loads((self.folder / "config.json").read_bytes())
        labels = config.get("id2label", {}).values()
        return any(f"I-{place}" in labels for place in PLACE_LABELS)


def find_base(names: Sequence[str], download: bool = True) -> Base:
    """The first of these folders or hub names that is on this machine, or that downloads."""
    reasons = {}
    attempts = (False, True) if download else (False,)
    for name in names:
        for online in attempts:
            try:
                folder = Path(name).expanduser()
                if not folder.is_dir():
                    folder = _snapshot(name, online)
            except Exception as error:  # The hub's client passes on the errors of several libraries.
                reasons[name] = f"{name} could not be downloaded ({type(error).__name__})."
                continue
            if (folder / "config.json").exists() and any(folder.glob("*.safetensors")):
                return Base(name, folder)
            reasons[name] = f"{name} has no weights in safetensors format."
    raise WeightsUnavailable(" ".join(reasons.values()) or "Transformers are switched off.")


def is_downloaded(name: str) -> bool:
    try:
        find_base([name], download=False)
    except WeightsUnavailable:
        return False
    return True


def _snapshot(name: str, online: bool) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download

    revision = REVISIONS.get(name)
    if online:
        # This fails quickly on a network that drops packets, where the download itself would wait for ever.
        get_hf_file_metadata(hf_hub_url(name, "config.json", revision=revision), timeout=15)
    return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES, local_files_only=not online))
