import csv
import io

import pytest

from annotator.experiments.models import Experiment
from annotator.experiments.tasks import experiment as do_job
from annotator.jobs.models import Job
from annotator.jobs.running import claim
from tests.browser import serious_faults
from tests.experiments import toy
from tests.releases import made
from tests.team import run_jobs, span


@pytest.fixture
def admin(team):
    return team.person("admin")


@pytest.fixture
def folder(team, tmp_path):
    for number in range(25):
        made.linked_post(team, f"Water is {number} feet deep in Kochi", "Kochi", made.KOCHI, event="=Floods")
        text = f"<b>سيول</b> | {number} في بيروت"
        team.post(text, *[span(text, "بيروت")] * (number % 2), lang="ar", event="Storms", decided=True)
    return made.release(team, tmp_path).path


def start(admin, model, **fields):
    return admin.client.post("/p/flood/experiments/1.0/", {"model": model, **fields})


def test_a_job_gives_the_commands_figures_and_keeps_them_once(admin, folder):
    assert start(admin, "crf", seed=0, clean="on").status_code == 302
    job = Job.objects.get(kind="experiment")
    assert (job.queue, claim(job)) == ("experiment", True)
    assert do_job(job) == do_job(job)
    assert toy.experiment(folder, "crf", "--clean") == Experiment.objects.get().result


def test_a_commands_result_is_kept_only_for_the_releases_own_splits(folder):
    toy.experiment(folder, "gazetteer")
    (folder / "train.jsonl").write_text("")
    toy.experiment(folder, "gazetteer")
    assert [kept.result["splits"]["train"] for kept in Experiment.objects.all()] == [32]


def test_the_page_takes_no_model_name_or_path(admin, folder, tiny, monkeypatch):
    monkeypatch.setenv("TOPONYMIST_BERT_BOTH", str(tiny("bert")))
    start(admin, "bert-bilstm-crf", epochs=1, hidden=4, base="/theirs", glove="/theirs")
    run_jobs()
    assert Experiment.objects.get().result["base"] == str(tiny("bert"))


def test_a_job_transfers_from_another_release_of_the_project(team, admin, folder, tmp_path):
    made.release(team, tmp_path, "2.0")
    source = team.project.releases.get(version="2.0").pk
    start(admin, "crf", transfer="zero-shot", source=source, source_events=["=Floods"], events=["Storms"])
    run_jobs()
    result = Experiment.objects.get().result
    assert (result["transfer"]["release"], result["events"], result["f1"]) == ("flood 2.0", ["Storms"], 0)


@pytest.mark.parametrize(
    "fields", [{"model": "gpt"}, {"epochs": 0}, {"rate": "inf"}, {"transfer": "model"}, {"source": 999}]
)
def test_a_bad_request_is_explained_and_starts_nothing(admin, folder, fields):
    assert "errorlist" in start(admin, **{"model": "luke", **fields}).text
    assert not Job.objects.filter(kind="experiment").exists()


def test_a_failed_job_says_why(admin, folder):
    start(admin, "svm", language="ar")
    run_jobs()
    assert "No mention in the test split is linked" in admin.get("releases/1.0/").text


def test_only_admins_see_or_start_experiments(team, folder):
    meta = team.person("meta")
    pages = [meta.get("experiments/1.0/"), meta.get("experiments/1.0/results.csv"), start(meta, "crf")]
    assert [page.status_code for page in pages] == [403] * 3


def test_results_download_with_users_text_kept_as_text(admin, folder):
    tagged, linked = toy.experiment(folder, "crf"), toy.experiment(folder, "gazetteer")
    rows = list(csv.DictReader(io.StringIO(admin.get("experiments/1.0/results.csv").text)))
    figures = {(row["part"], row["measure"]): float(row["value"]) for row in rows}
    assert (figures["test", "f1"], figures["level city", "mrr@5"]) == (tagged["f1"], linked["levels"]["city"]["mrr@5"])
    assert {row["events"] for row in rows} == {"'=Floods; Storms"}
    markdown = admin.get("experiments/1.0/results.md").text
    assert "### Hierarchical MRR@3" in markdown
    assert r"\<b\>سيول\</b\> \|" in markdown


def test_an_admin_starts_one_on_the_releases_page_and_reads_its_tables(admin, folder, open_as):
    page = open_as(admin, "releases/1.0/")
    page.get_by_text("Settings, events and transfer").click()
    page.get_by_label("System").select_option("luke")
    assert page.get_by_label("Epochs").get_attribute("placeholder") == "5"
    page.get_by_label("System").select_option("crf")
    assert page.get_by_label("Epochs").is_hidden()
    page.get_by_role("button", name="Start experiment").click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    page.get_by_role("heading", name="Test split").wait_for()
    page.evaluate("document.querySelectorAll('details').forEach((it) => { it.open = true; })")
    assert page.locator("td[dir=rtl]").first.inner_text().startswith("<b>سيول</b>")
    assert serious_faults(page) == []
