"""Loading pretrained encoders, and feeding them words."""

import contextlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from modelserver.experiments.systems import ExperimentError, Settings
from modelserver.tagging import devices, training
from modelserver.tagging.base_models import REVISIONS

MAX_PIECES = 510
PIECES_PER_WORD = 8

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load(base: str, model_class: Any, **config: Any) -> tuple[Any, Any]:
    """A model of one of transformers' classes, and its tokenizer. Never from a pickle, and running none of its code.

    Each failure names its own cause: the weights, or the tokenizer.
    """
    source = {"revision": REVISIONS.get(base, "main"), "trust_remote_code": False}
    try:
        model = model_class.from_pretrained(base, use_safetensors=True, dtype=torch.float32, **source, **config)
    except Exception as error:  # The hub's client passes on the errors of several libraries.
        raise ExperimentError(
            f"{base} could not be loaded with safetensors weights ({type(error).__name__}). The operator can name "
            "another model or a folder; LUKE can start from a RoBERTa, such as FacebookAI/roberta-base."
        ) from error
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(base, add_prefix_space=True, **source)
    except Exception as error:
        reason = " ".join(str(error).split())[:300]
        raise ExperimentError(
            f"The tokenizer of {base} could not be loaded ({type(error).__name__}: {reason})"
        ) from error
    return model, tokenizer


def tune_top(encoder: Any, count: int) -> int:
    """Freeze the word embeddings and all but the top layers. Returns how many layers there are."""
    layers = len(training.layers_of(encoder))
    training.freeze_bottom(encoder, max(0, layers - count))
    return layers


def schedule(settings: Settings, warmup: float | None) -> training.Schedule:
    return training.Schedule(
        epochs=settings.epochs,
        rate=settings.rate,
        decay=settings.decay,
        clip=settings.clip,
        warmup=warmup,
        patience=settings.patience,
        seed=settings.seed,
    )


@contextlib.contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Some of torch's quickest kernels add in whichever order their threads finish.

    With `warn_only`, torch would go on using such a kernel for attention's gradient on a GPU.
    """
    before = torch.are_deterministic_algorithms_enabled()
    torch.manual_seed(seed)
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # Nothing reads it, and filling it takes time.
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before)


def padded(rows: Sequence[Sequence[Any]], filler: int = 0) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], True, filler).to(devices.device())


def padding_mask(rows: Sequence[Sequence[Any]]) -> torch.Tensor:
    """Where `padded` has no padding."""
    return padded([[True] * len(row) for row in rows], False)


class Pieces(NamedTuple):
    ids: list[int]
    borders: list[int]  # where each word starts, and then where the last one ends


class Splitter:
    """Cuts words into an encoder's pieces. Every word gets one at least, so that each can be tagged."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self.known: dict[str, list[int]] = {}

    def __call__(self, words: Sequence[str]) -> Pieces:
        if new := [word for word in words if word not in self.known]:
            self.known.update(zip(new, self.tokenizer(new, add_special_tokens=False)["input_ids"], strict=True))
        limit = min(PIECES_PER_WORD, MAX_PIECES // len(words))
        pieces = [self.known[word][:limit] or [self.tokenizer.unk_token_id] for word in words]
        ids = [self.tokenizer.cls_token_id, *chain.from_iterable(pieces), self.tokenizer.sep_token_id]
        return Pieces(ids, list(accumulate(map(len, pieces), initial=1)))

    def inputs(self, batch: Sequence[Sequence[int]]) -> dict[str, torch.Tensor]:
        return {"input_ids": padded(batch, self.tokenizer.pad_token_id), "attention_mask": padding_mask(batch).long()}
