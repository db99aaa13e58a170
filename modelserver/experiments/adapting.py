"""Adapting an encoder to unlabelled posts by masked language modelling (Devlin et al. 2019)."""

import random
from collections.abc import Sequence
from functools import partial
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

MASKED_SHARE = 0.15
# The loss on held-out posts shows whether adapting helped.
HOLD_OUT_ONE_IN = 10
MAX_HELD_OUT = 500
WARMUP = 0.1
NOT_MASKED = -1


class Masked(NamedTuple):
    ids: list[int]  # as the model sees them
    originals: dict[int, int]  # by position, the piece that was there

    @property
    def targets(self) -> list[int]:
        return [self.originals.get(position, NOT_MASKED) for position in range(len(self.ids))]


def adapt(texts: Sequence[str], settings: Settings, out: Path, progress: Progress = no_progress) -> dict[str, float]:
    """Saves it as `transformers` reads it. Returns the loss on held-out posts before and after."""
    all_passages = passages([Example(text) for text in dict.fromkeys(texts)], settings.clean)
    if len(all_passages) < HOLD_OUT_ONE_IN:
        raise ExperimentError(
            f"Adapting needs at least {HOLD_OUT_ONE_IN} unlabelled posts, and there are {len(all_passages)}."
        )
    with repeatable(settings.seed):
        model, tokenizer = load(settings.base, AutoModelForMaskedLM)
        split = Splitter(tokenizer)
        rng = random.Random(settings.seed)
        posts = [split(passage.words).ids for passage in all_passages]
        rng.shuffle(posts)
        held_out = min(len(posts) // HOLD_OUT_ONE_IN, MAX_HELD_OUT)

        def batches(some_posts: Sequence[list[int]], rng: random.Random) -> list[list[Masked]]:
            masked = [mask_pieces(ids, tokenizer.mask_token_id, len(tokenizer), rng) for ids in some_posts]
            return training.batches_by_length(masked, settings.batch_size, lambda post: len(post.ids), rng)

        def loss(batch: Sequence[Masked]) -> torch.Tensor:
            targets = padded([post.targets for post in batch], NOT_MASKED)
            is_masked = targets != NOT_MASKED
            # Scoring the whole vocabulary only where a piece was masked saves much of the time and memory.
            with model.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: inputs[0][is_masked]):
                logits = model(**split.inputs([post.ids for post in batch])).logits
            return torch.nn.functional.cross_entropy(logits.float(), targets[is_masked])

        held_out_batches = batches(posts[:held_out], rng)

        def negative_loss() -> float:
            total = 0.0
            for batch in held_out_batches:
                for part, mean in devices.predict_in_parts(batch, loss):
                    total += float(mean) * len(part)
            return -total / held_out

        model.to(devices.device())
        before = negative_loss()
        epoch = partial(batches, posts[held_out:])
        scores = training.train(model, epoch, loss, schedule(settings, WARMUP), negative_loss, progress)
    model.config.adapted_from = getattr(model.config, "adapted_from", settings.base)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)
    return {"posts": len(posts) - held_out, "held_out": held_out, "loss_before": -before, "loss_after": -max(scores)}


def mask_pieces(ids: list[int], mask_id: int, vocabulary_size: int, rng: random.Random) -> Masked:
    """Of the chosen pieces, eight in ten become the mask, one becomes another piece, and one stays."""
    # The first and last pieces are special.
    positions = range(1, len(ids) - 1)
    chosen = rng.sample(positions, max(1, round(MASKED_SHARE * len(positions))))
    masked = list(ids)
    for position in chosen:
        replacements = [mask_id, rng.randrange(vocabulary_size), ids[position]]
        masked[position] = rng.choices(replacements, weights=[8, 1, 1])[0]
    return Masked(masked, {position: ids[position] for position in chosen})
