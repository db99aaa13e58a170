from annotator.jobs.queueing import start
from annotator.learning import reports
from tests.browser import serious_faults
from tests.learning.made import decide, work
from tests.team import Team, span


def test_acceptance_and_agreement_count_decided_posts_only(db):
    team = Team(annotators=2)
    text = "Fire in Athens and Zorvath"
    athens, zorvath = span(text, "Athens"), span(text, "Zorvath")
    first, second = team.annotators(2)
    for sample, answers in (("dev", ([athens], [athens, zorvath])), ("control", ([athens], [athens])), ("pool", ([],))):
        team.post(text, sample=sample)
        work(team)
        for person, spans in zip((first, second), answers, strict=False):
            person.label(*spans)
    viewer = team.person("meta").member
    shares = {name: (figure["share"], figure["of"]) for name, figure in reports.acceptance(viewer).items()}
    assert shares == {"kept": (1, 2), "untouched": (0.5, 2), "added": (1 / 3, 3), "chosen": (None, 0)}
    assert [round(row["pairwise_f1"], 2) for row in reports.agreement(viewer)] == [0.67, 1]


def test_an_admin_reads_the_curve_rolls_back_and_cancels(transactional_db, open_as):
    team = Team()
    decide(team, 12, sample="control", seed=7)
    for seed, count in enumerate((3, 9, 30)):
        decide(team, count, seed=seed)
        work(team)
    start("train", team.project)
    page = open_as(team.person("admin"), "models/")
    assert page.locator("svg.lines circle").count() == 3
    assert serious_faults(page) == []
    page.get_by_label("Roll back to v1").click()
    page.get_by_text("In use, held").wait_for()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("Cancelled.").wait_for()
