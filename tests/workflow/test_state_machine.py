"""Seeded runs of everything that people and admins can do, with the rules checked after each step.

TEST_SEEDS=0-1999 runs those seeds instead of a few.
"""

import os

import pytest

from annotator.learning.candidates import Ranking
from annotator.workbench import linking_item
from tests.workflow.machine import Machine

FIRST, LAST = map(int, os.environ.get("TEST_SEEDS", "0-5").split("-"))
STEPS = 30


@pytest.fixture(autouse=True)
def no_candidates(monkeypatch):
    """The runs choose their own places, and ranking candidates would take a fifth of their time."""
    monkeypatch.setattr(linking_item, "candidates_for", lambda task, mention: Ranking([], False, "none"))
    monkeypatch.setattr(linking_item, "_surroundings", lambda task: [])


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_the_rules_hold_after_every_step_and_all_work_can_be_finished(db, seed):
    machine = Machine(seed)
    try:
        for _ in range(STEPS):
            machine.step()
        machine.finish()
    finally:
        print(machine.world)  # pytest shows it if the run failed
