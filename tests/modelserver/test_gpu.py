"""Training and predicting on a real GPU. Nothing here imports Django, so it also runs as

pytest --noconftest -c /dev/null tests/modelserver/test_gpu.py
"""

import os
import random
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

import torch  # noqa: E402

from modelserver.tagging import devices  # noqa: E402
from modelserver.tagging.tagger import Example  # noqa: E402
from modelserver.text.spans import Span  # noqa: E402

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")

TOWNS = ["zorvath", "quillby", "brenmoor", "taxlin"]
WORDS = ["water", "is", "rising", "boats", "reached", "needs", "help", "today"]


def examples(count, words=12):
    chance, made = random.Random(count), []
    for _ in range(count):
        before, after = (" ".join(chance.choices(WORDS, k=chance.randint(1, words))) for _ in range(2))
        town = chance.choice(TOWNS)
        made.append(Example(f"{before} {town} {after}", [Span(len(before) + 1, len(before) + 1 + len(town), "ctc")]))
    return made


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """Random weights. Its heads are as wide as BERT's, so that attention uses the same kernels."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("base")
    vocab = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *TOWNS, *WORDS]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(vocab)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 4096}
    BertModel(BertConfig(vocab_size=len(vocab), **sizes)).save_pretrained(folder)
    return str(folder)


def trained(base):
    from modelserver.tagging.transformer import TransformerTagger

    tagger = TransformerTagger(base, ["ctc"])
    tagger.fit(examples(200))
    return tagger


def assert_learned(tagger, device):
    test = examples(20)
    assert tagger.model.device.type == device
    assert tagger.tag(test) == [example.spans for example in test]


def test_it_trains_on_the_gpu_with_the_hub_unreachable(base, tmp_path):
    """In a process of its own, since the hub's address is read at import."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Bound but not listening, so it refuses.
        env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HOME": str(tmp_path)}
        env |= {"HF_HUB_OFFLINE": "0", "USE_HUB_KERNELS": "YES"}
        run = subprocess.run([sys.executable, __file__, base], env=env, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr


@pytest.fixture
def untried_gpu():
    devices.gpu_problem.cache_clear()
    yield
    devices.gpu_problem.cache_clear()


def test_the_cpu_is_used_and_named_where_the_gpus_kernels_fail(base, untried_gpu):
    from torch.utils._python_dispatch import TorchDispatchMode

    class OldCard(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor) and result.is_cuda:
                raise RuntimeError("CUDA error: no kernel image is available for execution on the device")
            return result

    with OldCard():
        problem = devices.gpu_problem()
    assert "CPU is used" in problem and "no kernel image" in problem
    assert_learned(trained(base), "cpu")


def test_a_batch_that_does_not_fit_in_memory_is_predicted_in_parts(base):
    tagger, posts = trained(base), examples(300, words=60)
    torch.cuda.empty_cache()
    expected = tagger.tag(posts)
    torch.cuda.empty_cache()
    failures = torch.cuda.memory_stats()["num_ooms"]
    # A whole batch needs over 100 MB for one layer's activations.
    allowed = torch.cuda.memory_reserved() + 64 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties(0).total_memory)
    try:
        found = tagger.tag(posts)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
    assert found == expected


def weights_after_training(system, base, seed):
    from modelserver.experiments import bilstm, embedders, luke
    from modelserver.experiments.encoders import repeatable
    from modelserver.experiments.systems import Settings
    from modelserver.tagging.transformer import TransformerTagger

    settings = Settings(base=base, seed=seed, epochs=1, hidden=16, longest_span=2)
    with repeatable(seed):
        if system == "default":
            tagger = TransformerTagger(base, ["ctc"])
            tagger.schedule = tagger.default_schedule(64)._replace(epochs=1, seed=seed)
        elif system == "luke":
            tagger = luke.LukeTagger(settings, ["ctc"])
        elif system == "bert-bilstm":
            tagger = bilstm.BilstmTagger(settings, ["ctc"], embedders.Encoder(settings), True)
        else:
            tagger = bilstm.BilstmTagger(settings, ["ctc"], embedders.WordsAndLetters(settings, TOWNS + WORDS), True)
        tagger.fit(examples(64, words=60), examples(8))
    network = tagger.model if system == "default" else tagger.network
    return torch.cat([weight.detach().flatten() for weight in network.parameters()])


@pytest.mark.parametrize("system", ["default", "luke", "bert-bilstm", "cnn-bilstm"])
def test_a_seed_fixes_every_weight(base, system):
    first, again, other = (weights_after_training(system, base, seed) for seed in (1, 1, 2))
    assert first.is_cuda
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


if __name__ == "__main__":
    assert_learned(trained(sys.argv[1]), "cuda")
