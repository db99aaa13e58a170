"""Adapting an encoder to unlabelled posts by masked language modelling (Devlin et al. 2019)."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModelForMaskedLM

from modelserver.experiments.encoders import Splitter, load, padded, repeatable, schedule
from modelserver.experiments.passages import passages
from modelserver.experiments.systems import ExperimentError, Settings
from modelserver.progress import Progress, no_progress
from modelserver.tagging import devices, training
from modelserver.tagging.tagger import Example

HIDDEN_SHARE = 0.15
HELD_OUT, MOST_HELD_OUT = 10, 500  # one post in so many shows whether it helps


class Masked(NamedTuple):
    shown: list[int]
    hidden: dict[int, int]  # by position, the piece that was there


def adapt(texts: Sequence[str], settings: Settings, out: Path, progress: Progress = no_progress) -> dict[str, float]:
    """Saves it as `transformers` reads it. Returns the loss on held-out posts before and after."""
    read = passages([Example(text) for text in dict.fromkeys(texts)], settings.clean)
    if len(read) < HELD_OUT:
        raise ExperimentError(f"Adapting needs at least {HELD_OUT} unlabelled posts, and there are {len(read)}.")
    with repeatable(settings.seed):
        model, tokenizer = load(settings.base, AutoModelForMaskedLM)
        split, rng = Splitter(tokenizer), random.Random(settings.seed)
        posts = [split(passage.words).ids for passage in read]
        rng.shuffle(posts)
        held = min(len(posts) // HELD_OUT, MOST_HELD_OUT)

        def batches(own: Sequence[list[int]], rng: random.Random) -> list[list[Masked]]:
            hidden = [hide(ids, tokenizer.mask_token_id, len(tokenizer), rng) for ids in own]
            return training.batches_by_length(hidden, settings.batch_size, lambda it: len(it.shown), rng)

        def loss(batch: Sequence[Masked]) -> torch.Tensor:
            wanted = padded([[it.hidden.get(at, -1) for at in range(len(it.shown))] for it in batch], -1)
            # Scoring the whole vocabulary only where a piece was hidden saves much of the time and memory.
            with model.get_output_embeddings().register_forward_pre_hook(lambda _, given: given[0][wanted >= 0]):
                logits = model(**split.inputs([it.shown for it in batch])).logits
            return torch.nn.functional.cross_entropy(logits.float(), wanted[wanted >= 0])

        checks = batches(posts[:held], rng)

        def score() -> float:
            total = 0.0
            for batch in checks:
                for part, mean in devices.predict_in_parts(batch, loss):
                    total += float(mean) * len(part)
            return -total / held

        model.to(devices.device())
        before = score()
        scores = training.train(
            model, lambda rng: batches(posts[held:], rng), loss, schedule(settings, 0.1), score, progress
        )
    model.config.adapted_from = getattr(model.config, "adapted_from", settings.base)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)
    return {"posts": len(posts) - held, "held_out": held, "loss_before": -before, "loss_after": -max(scores)}


def hide(ids: list[int], mask: int, vocabulary: int, rng: random.Random) -> Masked:
    """Of the chosen pieces, eight in ten become the mask, one becomes another piece, and one stays."""
    chosen = rng.sample(range(1, len(ids) - 1), max(1, round(HIDDEN_SHARE * (len(ids) - 2))))
    shown = list(ids)
    for at in chosen:
        shown[at] = rng.choices([mask, rng.randrange(vocabulary), ids[at]], [8, 1, 1])[0]
    return Masked(shown, {at: ids[at] for at in chosen})
