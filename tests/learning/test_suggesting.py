import pytest

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.jobs.running import claim, run
from annotator.learning.geoparsing import TaggerModels
from annotator.learning.models import CachedPrediction
from annotator.posts.models import Suggestion
from annotator.site.job_kinds import WORK
from tests.learning.made import decide, sentences, suggested, tiny_transformer, work
from tests.team import Team, run_jobs, span


def waiting(kind="suggest"):
    return Job.objects.filter(kind=kind, state="queued").count()


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


def test_new_posts_are_pre_annotated_from_the_gazetteer_in_both_languages(team):
    english = team.post("Flooding in Kochi, Kerala after Hurricane Harvey", countries=["IN"])
    arabic = team.post("حريق ببيروت الآن", lang="ar", event="Blast", countries=["LB"])
    work(team)
    assert suggested(english) == [("Kochi", "ctc"), ("Kerala", "sta")]
    assert arabic.suggestion.spans == [{"start": 6, "end": 11, "type": "ctc"}]


def test_suggestions_use_an_admins_own_types(db, tmp_path):
    types = tmp_path / "types.json"
    types.write_text(
        '[{"code": "a", "name": "Small", "levels": ["city"]}, {"code": "b", "name": "Big", "levels": ["country"]}]'
    )
    team = Team(types=str(types))
    post = team.post("Aid from France has arrived in Kathmandu")
    work(team)
    assert suggested(post) == [("France", "b"), ("Kathmandu", "a")]


def test_a_name_is_learned_from_decided_posts_and_the_answer_records_the_version(team):
    post = team.post("boats have reached Zorvath at last")
    work(team)
    assert suggested(post) == []
    decide(team, 40, "lan")
    work(team)
    person = team.person()
    assert person.next()["suggestions"] == [span(post.text, "Zorvath", "lan")]
    assert person.member.assignments.get().shown["source"] == "v1"


def test_control_posts_get_nothing_and_imported_suggestions_stay(team):
    control, imported = team.post("Fire in Athens", sample="control"), team.post("Fire in Athens today")
    Suggestion.objects.create(post=imported, spans=[span(imported.text, "Fire")], source=Suggestion.IMPORTED)
    work(team)
    assert suggested(imported) == [("Fire", "ctc")]
    assert not Suggestion.objects.filter(post=control).exists()


def test_nothing_is_learned_from_control_posts_dev_posts_their_copies_or_open_answers(team):
    decide(team, 40)
    for sample, village in (("control", "Plimsk"), ("dev", "Narvo")):
        for post in decide(team, 3, villages=[village], sample=sample):
            team.post(post.text, span(post.text, village), copy_key=post.copy_key)
    text = "help Wexlo"
    team.post(text)
    team.person().label(span(text, "Wexlo"))
    work(team)
    known = TaggerModels(team.project, "en").ensemble.quick.marked
    assert "zorvath" in known
    assert not {"plimsk", "narvo", "wexlo"} & set(known)


def test_models_see_only_masked_text(team):
    for number in range(3):
        text = f"ask @secretname in Zorvath {'!' * number}"
        team.post(text, span(text, "@secretname"))
    work(team)
    assert not any(b"secretname" in part for part in TaggerModels(team.project, "en").ensemble.quick.files.values())


def test_the_loop_wakes_after_a_few_decided_posts_and_after_a_correction(team, committing):
    team.project.annotators = 1
    team.project.save()
    decide(team, 5)
    work(team)
    people = team.annotators(2)
    for number, (text, village) in enumerate(sentences(3, seed=1), 1):
        team.post(text)
        with committing():
            people[0].label(span(text, village))
        assert waiting() == (number == 3)
    run_jobs()
    with committing():
        for person in people:
            person.answer("linking", correction={"spans": [], "reason": "No place"})
    assert waiting() == 1
    run_jobs()
    assert team.project.versions.count() == 3


def test_running_again_with_nothing_new_trains_nothing(team):
    decide(team, 10)
    work(team)
    work(team)
    assert team.project.versions.count() == 1


def test_the_whole_queue_is_covered_in_pieces(team):
    for number in range(300):
        team.post(f"Day {number} in Athens")
    work(team)
    assert Suggestion.objects.exclude(spans=[]).count() == 300


def test_a_type_that_is_gone_is_no_longer_suggested(team):
    posts = decide(team, 40, "lan")
    post = team.post("boats have reached Zorvath at last")
    work(team)
    team.project.types.filter(code="lan").delete()
    for decided in posts:
        decided.mentions.update(type="oth")
    work(team)
    assert suggested(post) == [("Zorvath", "oth")]


def test_a_pretrained_model_reads_each_post_once_however_often_the_quick_learner_changes(team, settings, tmp_path):
    settings.BASE_MODELS = {"en": str(tiny_transformer(tmp_path, ["O", "I-LOC", "B-LOC"])), "ar": "off"}
    post = team.post(next(sentences(1))[0])
    work(team)
    assert Suggestion.objects.get().source == "gazetteer+pretrained"
    assert CachedPrediction.objects.get().guesses
    CachedPrediction.objects.update(guesses=[])
    decide(team, 5)
    work(team)
    assert Suggestion.objects.get().source == "v1+pretrained"
    assert CachedPrediction.objects.get(post=post).guesses == []


def test_without_weights_the_gazetteer_suggests_the_page_says_why_and_the_download_rests(team, settings, tmp_path):
    settings.BASE_MODELS = {"en": str(tmp_path), "ar": "off"}
    post = team.post("Fire in Athens")
    work(team)
    work(team)
    assert suggested(post) == [("Athens", "ctc")]
    assert list(Job.objects.filter(kind="weights").values_list("state", flat=True)) == ["failed"]
    assert "weights could not be loaded" in team.person().get("label/").text
    assert "no weights in safetensors format" in team.person("admin").get("models/").text


def test_a_transformer_that_will_not_run_leaves_the_quick_learner_serving(team, settings, tmp_path):
    folder = tiny_transformer(tmp_path, ["O", "I-LOC", "B-LOC"])
    (folder / "model.safetensors").write_bytes(b"cut short")
    settings.BASE_MODELS = {"en": str(folder), "ar": "off"}
    decide(team, 40)
    post = team.post("Zorvath needs blankets")
    work(team)
    assert (suggested(post), post.suggestion.source) == ([("Zorvath", "ctc")], "v1")
    assert "A transformer is not at work" in team.person("admin").get("models/").text


def test_after_two_crashes_the_job_does_without_the_transformer(team, settings, tmp_path):
    settings.BASE_MODELS = {"en": str(tiny_transformer(tmp_path, ["O", "I-LOC", "B-LOC"])), "ar": "off"}
    team.post("Fire in Athens")
    Job.objects.create(project=team.project, kind="suggest", queue="predict", crashes=2)
    run_jobs()
    assert Suggestion.objects.get().source == "gazetteer"


def test_a_long_sweep_gives_way_to_another_projects_new_labels_and_then_goes_on(team):
    for number in range(300):
        team.post(f"Day {number} in Athens")
    long, urgent = start("suggest", team.project), start("suggest", Team("other").project)
    assert claim(long)
    run(long, WORK[long.kind])
    assert Suggestion.objects.count() < 300
    assert Job.objects.filter(state="queued").earliest("pk") == urgent
    run_jobs()
    assert Suggestion.objects.count() == 300


@pytest.mark.parametrize("others", [[], ["County"]])
def test_own_types_with_no_levels_are_suggested_by_their_names(team, others):
    team.project.types.all().delete()
    for name in ("Country", "State", *others, "City"):
        team.project.types.create(code=name.lower(), name=name, colour="#000000")
    post = team.post("Fires near Los Angeles in California. Aid is coming from Mexico")
    work(team)
    assert suggested(post) == [("Los Angeles", "city"), ("California", "state"), ("Mexico", "country")]
