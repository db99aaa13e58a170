"""Where torch computes, and in what precision."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)


@cache
def gpu_problem() -> str:
    """Why a GPU that torch sees cannot be used. Empty if it can, or if there is none.

    A build of torch with no kernels for an older card still calls it available, so one step is tried.
    """
    if not torch.cuda.is_available():
        return ""
    try:
        _try_the_gpu()
    except Exception as error:  # torch raises several kinds, by driver and version.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        problem = f"The GPU does not work with this build of PyTorch, so the CPU is used. ({reason})"
        logger.warning(problem)
        return problem
    return ""


def _try_the_gpu() -> None:
    ones = torch.ones(8, 8, device="cuda")
    (ones @ ones).softmax(1).sum().item()


def on_gpu() -> bool:
    return torch.cuda.is_available() and not gpu_problem()


def device() -> torch.device:
    return torch.device("cuda" if on_gpu() else "cpu")


def fast_type() -> torch.dtype:
    """The narrowest floating point that the hardware computes in natively; emulated, it would be slower."""
    if on_gpu():
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if getattr(torch.cpu, "_is_avx512_bf16_supported", bool)() else torch.float32


def mixed_precision() -> torch.autocast:
    return torch.autocast(device().type, fast_type(), enabled=fast_type() != torch.float32)


def predict_in_parts(
    batch: Sequence[Item], predict: Callable[[Sequence[Item]], Result]
) -> Iterator[tuple[Sequence[Item], Result]]:
    """The batch with its prediction or, if it does not fit the GPU's memory, each of its parts with theirs."""
    start = 0
    size = len(batch)
    while start < len(batch):
        part = batch[start : start + size]
        try:
            with torch.no_grad(), mixed_precision():
                result = predict(part)
        except torch.OutOfMemoryError:
            if len(part) == 1:
                raise
            size = len(part) // 2
            continue
        yield part, result
        start += len(part)
