"""The one training loop, for any torch module."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import torch

from modelserver.progress import Progress, no_progress
from modelserver.slicing import slices
from modelserver.tagging.devices import device, fast_type, mixed_precision

Item = TypeVar("Item")


class Schedule(NamedTuple):
    epochs: int = 3
    rate: float = 1e-4
    decay: float = 0.01
    clip: float = 1.0
    warmup: float | None = 0.1  # the share of the steps over which the rate rises, before falling; None keeps it level
    patience: int | None = None  # stop after this many epochs without a better score
    seed: int = 0


def batches_by_length(
    items: Sequence[Item], size: int, length: Callable[[Item], int], rng: random.Random
) -> list[list[Item]]:
    """Shuffled batches whose items are about equally long, so that little of the work is padding."""
    ordered = sorted(items, key=lambda item: length(item) * rng.uniform(0.93, 1.07))
    batches = list(slices(ordered, size))
    rng.shuffle(batches)
    return batches


def layers_of(encoder: torch.nn.Module) -> torch.nn.ModuleList:
    for part in encoder.modules():
        if isinstance(part, torch.nn.ModuleList):
            return part
    return torch.nn.ModuleList()


def freeze_bottom(encoder: Any, layers: int) -> None:
    """Freeze an encoder's embeddings and so many of its lowest layers."""
    embeddings = getattr(encoder, "embeddings", encoder.get_input_embeddings())
    embeddings.requires_grad_(False)
    layers_of(encoder)[:layers].requires_grad_(False)


def train(
    module: torch.nn.Module,
    batches: Callable[[random.Random], Sequence[Sequence[Item]]],
    loss: Callable[[Sequence[Item]], torch.Tensor],
    schedule: Schedule,
    score: Callable[[], float] | None = None,
    progress: Progress = no_progress,
    groups: Iterable[dict[str, Any]] | None = None,
) -> list[float]:
    """Train with AdamW. `batches` gives one epoch's, and `loss` a batch's mean. `groups` may set their own rates.

    With `score`, which is called after each epoch, the module ends as it was at its best. Returns those scores.
    """
    rng = random.Random(schedule.seed)
    torch.manual_seed(schedule.seed)
    module.to(device())
    trainable = {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(groups or trainable.values(), schedule.rate, weight_decay=schedule.decay, fused=True)
    scaler = torch.amp.GradScaler(enabled=fast_type() == torch.float16)
    epochs = [batches(rng) for _ in range(schedule.epochs)]
    steps = sum(map(len, epochs))
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: _rate_factor(step, steps, schedule.warmup))
    scores: list[float] = []
    best_weights = {}
    parts = 1  # into which a batch is split, to fit the GPU's memory
    for epoch in epochs:
        module.train()
        for batch in epoch:
            while not _backward(batch, parts, loss, scaler, optimizer):
                parts *= 2
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(trainable.values(), schedule.clip, foreach=True)
            scaler.step(optimizer)
            scaler.update()
            scheduler.step()
            progress(scheduler.last_epoch, steps)
        module.eval()
        if score:
            scores.append(score())
            if scores[-1] >= max(scores):
                best_weights = {name: weight.detach().to("cpu", copy=True) for name, weight in trainable.items()}
            epochs_since_best = len(scores) - 1 - scores.index(max(scores))
            if schedule.patience and epochs_since_best >= schedule.patience:
                break
    module.zero_grad()
    module.load_state_dict(best_weights, strict=False)
    return scores


def _rate_factor(step: int, steps: int, warmup: float | None) -> float:
    if warmup is None:
        return 1.0
    rising = (step + 1) / (warmup * steps + 1)
    falling = (steps - step) / ((1 - warmup) * steps + 1)
    return min(rising, falling)


def _backward(
    batch: Sequence[Item],
    parts: int,
    loss: Callable[[Sequence[Item]], torch.Tensor],
    scaler: torch.amp.GradScaler,
    optimizer: torch.optim.Optimizer,
) -> bool:
    """Add up the batch's gradient in so many parts. False if the GPU's memory asks for smaller ones."""
    optimizer.zero_grad()
    size = math.ceil(len(batch) / parts)
    try:
        for part in slices(batch, size):
            with mixed_precision():
                share = loss(part) * len(part) / len(batch)
            scaler.scale(share).backward()
    except torch.OutOfMemoryError:
        if size == 1:
            raise
        return False
    return True
