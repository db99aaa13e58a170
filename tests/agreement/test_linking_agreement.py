import pytest
from sklearn.metrics import cohen_kappa_score

from annotator.workflow.agreement.figures import project_agreement
from tests.reports.work import judge, place
from tests.team import span

KOCHI, OTHER = place("Kochi"), place("Kochi", 2, lat=33.5, lon=133.5)


def mention(team, name="Kochi"):
    return team.post(f"Rain in {name}", span(f"Rain in {name}", name)).mentions.get()


def test_kappa_is_on_resolvable_or_not_and_agreement_on_the_same_place(team):
    a, b = team.annotators(2)
    same_in_geonames = {**KOCHI, "id": "geonames:7"}
    chosen = [(KOCHI, KOCHI), (KOCHI, same_in_geonames), (KOCHI, OTHER), (KOCHI, None), (None, None)]
    for first, second in chosen:
        item = mention(team)
        judge(a, item, first), judge(b, item, second)

    figures = project_agreement(team.project)["linking"]

    found = [[bool(toponym) for toponym in side] for side in zip(*chosen, strict=True)]
    assert figures["cohen_kappa"] == pytest.approx(cohen_kappa_score(*found))
    assert figures["toponym_agreement"] == pytest.approx(2 / 5)
    assert figures["toponym_agreement_where_found"] == pytest.approx(2 / 3)
    assert [(row["type"], row["mentions"]) for row in figures["types"]] == [("ctc", 5)]


def test_one_decision_for_many_mentions_counts_once_by_decision(team):
    a, b = team.annotators(2)
    for _ in range(3):
        item = mention(team)
        judge(a, item, KOCHI, group=1), judge(b, item, KOCHI, group=2)
    item = mention(team, "Cochin")
    judge(a, item, KOCHI), judge(b, item, OTHER)

    figures = project_agreement(team.project)["linking"]

    assert (figures["mentions"], figures["toponym_agreement"]) == (4, 0.75)
    assert (figures["by_decision"]["decisions"], figures["by_decision"]["toponym_agreement"]) == (2, 0.5)
    assert figures["cohen_kappa"] is None
    assert "chance alone" in figures["undefined"]["cohen_kappa"]


def test_corrections_and_later_phases_are_left_out(team):
    (a, b), item = team.annotators(2), mention(team)
    judge(a, item, KOCHI)
    judge(b, item, None, confidence=None, correction={"spans": [], "reason": "A team", "revision": 1})
    judge(team.person("meta"), item, KOCHI)

    assert project_agreement(team.project)["linking"]["mentions"] == 0
