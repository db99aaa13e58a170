"""The one training loop, for any torch module."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import torch

from modelserver.progress import Progress, no_progress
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
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    rng.shuffle(batches)
    return batches


def train(
    module: torch.nn.Module,
    batches: Callable[[random.Random], Sequence[Sequence[Item]]],
    loss: Callable[[Sequence[Item]], torch.Tensor],
    schedule: Schedule,
    score: Callable[[], float] | None = None,
    progress: Progress = no_progress,
    groups: Iterable[dict[str, Any]] | None = None,
) -> list[float]:
    """Train with AdamW. `batches` gives one epoch's, and `loss` a batch's mean; `groups` may set rates of their own.

    With `score`, which is called after each epoch, the module ends as it was at its best. Returns those scores.
    """
    rng = random.Random(schedule.seed)
    torch.manual_seed(schedule.seed)
    module.to(device())
    learning = {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(groups or learning.values(), schedule.rate, weight_decay=schedule.decay, fused=True)
    scaler = torch.amp.GradScaler(enabled=fast_type() == torch.float16)
    epochs = [batches(rng) for _ in range(schedule.epochs)]
    steps = sum(map(len, epochs))
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: _rate_factor(step, steps, schedule.warmup))
    scores: list[float] = []
    best, parts = {}, 1
    for epoch in epochs:
        module.train()
        for batch in epoch:
            while not _backward(batch, parts, loss, scaler, optimizer):
                parts *= 2
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(learning.values(), schedule.clip, foreach=True)
            scaler.step(optimizer)
            scaler.update()
            rates.step()
            progress(rates.last_epoch, steps)
        module.eval()
        if score:
            scores.append(score())
            if scores[-1] >= max(scores):
                best = {name: weight.detach().to("cpu", copy=True) for name, weight in learning.items()}
            if schedule.patience and len(scores) - 1 - scores.index(max(scores)) >= schedule.patience:
                break
    module.zero_grad()
    module.load_state_dict(best, strict=False)
    return scores


def _rate_factor(step: int, steps: int, warmup: float | None) -> float:
    if warmup is None:
        return 1.0
    return min((step + 1) / (warmup * steps + 1), (steps - step) / ((1 - warmup) * steps + 1))


def _backward(
    batch: Sequence[Item],
    parts: int,
    loss: Callable[[Sequence[Item]], torch.Tensor],
    scaler: torch.amp.GradScaler,
    optimizer: torch.optim.Optimizer,
) -> bool:
    """Add up the batch's gradient in so many parts. False if the GPU's memory asks for smaller ones."""
    optimizer.zero_grad()
    size = -(-len(batch) // parts)
    try:
        for part in (batch[start : start + size] for start in range(0, len(batch), size)):
            with mixed_precision():
                share = loss(part) * len(part) / len(batch)
            scaler.scale(share).backward()
    except torch.OutOfMemoryError:
        if size == 1:
            raise
        return False
    return True
