import pytest


def fit(loss_of=lambda batch: None, score=None, **schedule):
    """The weight that `y = weight * x` learns from `y = 3x`, and the scores on the way."""
    import torch

    from modelserver.tagging.training import Schedule, batches_by_length, train

    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(module.weight)

    def loss(batch):
        loss_of(batch)
        x = torch.tensor(batch, device=module.weight.device)
        return ((module.weight[0] * x - 3 * x) ** 2).mean()

    def batches(chance):
        return batches_by_length([n / 16 for n in range(16)], 8, round, chance)

    scores = train(
        module, batches, loss, Schedule(**{"epochs": 30, "rate": 0.3, **schedule}), score and (lambda: score(module))
    )
    return module.weight.item(), scores


def test_it_learns_and_a_seed_repeats():
    assert fit()[0] == pytest.approx(3, abs=0.2)
    assert fit(seed=1) == fit(seed=1) != fit(seed=2)


def test_it_stops_early_and_goes_back_to_its_best():
    weight, scores = fit(score=lambda module: -abs(module.weight.item() - 1), patience=2, warmup=None)
    assert len(scores) == scores.index(max(scores)) + 3
    assert -abs(weight - 1) == max(scores)


def test_a_batch_too_large_for_the_gpu_is_done_in_parts_with_the_same_result():
    import torch

    def fits(most):
        def check(batch):
            if len(batch) > most:
                raise torch.OutOfMemoryError

        return check

    assert fit(fits(3))[0] == pytest.approx(fit()[0], abs=1e-4)
    with pytest.raises(torch.OutOfMemoryError):
        fit(fits(0))
