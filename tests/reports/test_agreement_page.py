from annotator.importing.running import import_rows
from annotator.workflow.agreement.figures import project_agreement
from tests.importing.made import post
from tests.reports.work import found, labelled
from tests.team import span

TEXT = "Boats needed in Kochi"
CITY, STATE = [span(TEXT, "Kochi")], [span(TEXT, "Kochi", "sta")]
API = "/api/projects/flood/agreement/"


def test_the_api_gives_what_the_command_prints(team):
    labelled(team, team.annotators(), TEXT, CITY, STATE)

    assert team.person("meta").client.get(API).json() == {**project_agreement(team.project), "as_of": None}


def test_an_admin_who_annotates_gets_no_figures_from_posts_that_she_could_be_given(team):
    people = team.annotators()
    labelled(team, people, TEXT, CITY, CITY, CITY)
    labelled(team, people, TEXT, CITY, STATE)

    assert team.person("admin").client.get(API).json()["labeling"]["posts"] == 2
    assert team.person("admin", "annotator").client.get(API).json()["labeling"]["posts"] == 1


def test_a_cell_of_the_confusion_matrix_opens_the_decided_posts_behind_it(team):
    people, meta = team.annotators(), team.person("meta")
    confused = labelled(team, people, TEXT, CITY, CITY, STATE)
    missed = labelled(team, people, TEXT, CITY, CITY, [])
    labelled(team, people, TEXT, *[[*CITY, span(TEXT, "Boats", "sta")]] * 3)
    labelled(team, people, TEXT, CITY, STATE)

    assert '?marked=sta&amp;other=ctc">3</a>' in meta.get("agreement/").text
    assert found(meta, "marked=sta&other=ctc") == [confused]
    assert found(meta, "marked=ctc&other=") == [missed]


def test_the_page_is_in_english_whatever_the_interface_language(team):
    labelled(team, team.annotators(), TEXT, CITY, STATE)

    page = team.person("meta").client.get("/p/flood/agreement/", headers={"Accept-Language": "ar"})

    assert '<span class="figure">0.43' in page.text


def test_imported_labels_that_give_no_figures_get_the_true_reason(team):
    rows = [post(1, "Rain in Kochi", "Kochi", annotator=name) for name in ("ana", "bo")]
    creator = team.person("admin", "annotator")
    import_rows(team.project, rows)
    assert "became suggestions" in creator.get("agreement/").text
    import_rows(team.project, rows, labels="annotations")
    assert "that could be you" in creator.get("agreement/").text
    assert "Labelling, on 1 post" in team.person("admin").get("agreement/").text
