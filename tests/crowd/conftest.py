import random

import pytest


@pytest.fixture(autouse=True)
def seeded():
    random.seed(1)


@pytest.fixture
def always_check(monkeypatch):
    monkeypatch.setattr("annotator.crowd.scoring.chance_of_check", lambda *_: 1)
