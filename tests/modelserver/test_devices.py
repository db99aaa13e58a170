import pytest
import torch

from modelserver.tagging import devices
from modelserver.tagging.transformer import TransformerTagger
from tests.learning.made import examples, tiny_transformer


@pytest.fixture
def tagger(tmp_path):
    return TransformerTagger(tiny_transformer(tmp_path, ["O", "B-LOC", "I-LOC"]))


def test_a_gpu_whose_kernels_fail_is_tried_once_and_the_cpu_is_used(monkeypatch):
    tries = []

    def fail():
        tries.append(1)
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_try_the_gpu", fail)
    devices.gpu_problem.cache_clear()
    try:
        assert [devices.device().type for _ in range(2)] == ["cpu", "cpu"]
        assert devices.gpu_problem().endswith("so the CPU is used. (CUDA error: no kernel image is available)")
        assert len(tries) == 1
    finally:
        devices.gpu_problem.cache_clear()


def test_no_kernels_are_taken_from_the_hub(tagger):
    assert not getattr(tagger.model, "use_kernels", False)


@pytest.mark.parametrize("most", [3, 0])
def test_a_batch_too_large_for_the_gpu_is_predicted_in_parts(tagger, most):
    def run_out(module, args, kwargs):
        if len(kwargs["input_ids"]) > most:
            raise torch.OutOfMemoryError

    def stretches():
        return [[prediction[:2] for prediction in found] for found in tagger.predict(examples(20))]

    expected = stretches()
    tagger.model.register_forward_pre_hook(run_out, with_kwargs=True)
    if most:
        assert all(expected) and stretches() == expected
    else:
        with pytest.raises(torch.OutOfMemoryError):
            stretches()
