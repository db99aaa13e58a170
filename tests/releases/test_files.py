import hashlib
import json
from datetime import UTC, datetime

from annotator.posts.models import Suggestion
from annotator.projects.guidelines import set_guidelines
from annotator.projects.models import Member
from annotator.workflow.mentions import all_mentions, set_mentions
from annotator.workflow.reopening import reopen_post
from modelserver.text.spans import Span
from tests.releases.made import KOCHI, QUITO, SPLITS, decided, linked_post, release
from tests.team import Team, span


def test_a_linked_mention_has_idrisis_fields_and_ours(team, tmp_path):
    link = {"phase": 2, "confidence": 2, "keyword": "Quito city", "features": {"event": "yes", "urls": "absent"}}
    fields = {"external_id": "1234567890123456789", "posted_at": datetime(2016, 4, 17, 1, 2, 3, tzinfo=UTC)}
    linked_post(team, "🌊🌊 Quake in Quito", "Quito", QUITO, link, **fields)
    assert release(team, tmp_path).lines("train.jsonl") == [
        {
            "tweet_id": "1234567890123456789", "text": "🌊🌊 Quake in Quito", "event": "Floods",
            "created_at": "2016-04-17T01:02:03+00:00", "lang": "en", "sample": "pool", "suggestions_shown": False,
            "origin": "imported", "decided_by": "import",
            "location_mentions": [
                {
                    "text": "Quito", "type": "City/town/county", "start_offset": 12, "end_offset": 17,
                    "toponym": {key: value for key, value in QUITO.items() if key != "osm_json"},
                    "status": "linked", "phase": 2, "keyword": "Quito city", "confidence": 2,
                    "features": {
                        "event": "Yes", "hashtags": None, "urls": "None", "replies": None, "other_lms": None,
                        "entities": None,
                    },
                    "osm_url": "https://www.openstreetmap.org/relation/1234567890", "osm_json": QUITO["osm_json"],
                }
            ],
        }
    ]  # fmt: skip


def test_each_mention_is_in_the_table_and_each_linked_one_on_the_map(team, tmp_path):
    linked_post(team, "Quake in Quito", "Quito", QUITO, external_id="a")
    linked_post(team, "Rain in Nowhere", "Nowhere", None, {"phase": 3}, external_id="b")
    team.post("Rain in Galle", span("Rain in Galle", "Galle"), external_id="c")
    folder = release(team, tmp_path)
    assert [(row["text"], row["status"], row["phase"], row["lon"]) for row in folder.rows()] == [
        ("Quito", "linked", "1", "-78.5123274"),
        ("Nowhere", "unresolvable", "3", ""),
        ("Galle", "pending", "", ""),
    ]
    [feature] = folder.json("mentions.geojson")["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [-78.5123274, -0.2201641]}
    assert feature["properties"]["toponym_id"] == "osm:R1234567890"


def test_only_decided_posts_are_released_and_the_rest_are_counted(team, tmp_path):
    team.person("meta")
    kept, reopened = decided(team, 2)
    reopen_post(reopened)
    team.post("Not labelled yet")
    team.post("A copy").tasks.all().delete()
    folder = release(team, tmp_path)
    assert list(folder.posts()) == [kept.external_id]
    assert folder.json("manifest.json")["left_out"] == {"being_labelled": 1, "in_review": 1, "not_queued": 1}
    assert "posts that wait for review: 1" in folder.text("README.md")


def test_a_corrected_mention_is_released_as_it_is_now(team, tmp_path):
    post = linked_post(team, "Fort Kochi is flooded", "Kochi", KOCHI)
    set_mentions(post, all_mentions(post), [Span(0, 10, "lan")], "correction")
    [mention] = release(team, tmp_path).posts()[post.external_id]["location_mentions"]
    assert (mention["text"], mention["status"], mention["toponym"]) == ("Fort Kochi", "pending", None)


def test_tags_lie_on_the_tokens_that_annotators_saw_and_use_the_types_code(team, tmp_path):
    text = "Help  (Beira/Buzi River),\n#Sofala"
    team.post(text, span(text, "Beira"), span(text, "Buzi River", "oth"), span(text, "Sofala", "sta"), external_id="a")
    team.post("حريق ببيروت", {"start": 6, "end": 11, "type": "ctc"}, external_id="b")
    folder = release(team, tmp_path, "1", "--shares", "100/0/0")
    bio = "Help O|( O|Beira B-ctc|/ O|Buzi B-oth|River I-oth|) O|, O|# O|Sofala B-sta||حريق O|ب O|بيروت B-ctc||"
    assert folder.text("train.bio") == bio.replace("|", "\n")
    tags = [line.split()[1] for line in folder.text("train.bilou").splitlines() if line and not line.endswith(" O")]
    assert tags == ["U-ctc", "B-oth", "L-oth", "U-sta", "U-ctc"]


def test_odd_separators_break_no_line(team, tmp_path):
    text = "One\u2028two\x85three\r\nhttp://a.example/\x1c0"
    post = team.post(text, decided=True)
    folder = release(team, tmp_path)
    assert folder.posts()[post.external_id]["text"] == text
    assert [len(line.split()) for line in folder.text("train.bio").splitlines()] == [2, 2, 2, 2, 0]


def test_a_post_says_how_it_was_sampled_and_whether_suggestions_were_shown(team, tmp_path):
    people = team.annotators()
    posts = {sample: team.post("Rain in Galle", sample=sample) for sample in ("control", "dev", "pool")}
    for sample, spans in (("control", [span("Rain in Galle", "Galle")]), ("dev", [span("Rain in Galle", "Galle")])):
        Suggestion.objects.create(post=posts[sample], spans=spans, source="import")
    Suggestion.objects.create(post=posts["pool"], spans=[], source="import")
    for person in people * 3:
        person.label(span("Rain in Galle", "Galle"))
    folder = release(team, tmp_path)
    assert {line["sample"]: (line["suggestions_shown"], line["origin"]) for line in folder.posts().values()} == {
        "control": (False, "annotators"),
        "dev": (True, "annotators"),
        "pool": (False, "annotators"),
    }
    assert "| Labelled with suggestions shown | 1 (33.3%) | 1 (33.3%) |" in folder.text("README.md")
    assert "simulated annotators, not by people" not in folder.text("README.md")

    Member.objects.filter(pk=people[0].member.pk).update(kind="simulated")
    folder = release(team, tmp_path, "2.0")
    assert {line["origin"] for line in folder.posts().values()} == {"simulated"}
    assert "simulated annotators, not by people" in folder.text("README.md")


def test_the_manifest_has_a_checksum_for_every_other_file(team, tmp_path):
    decided(team, 5)
    files = release(team, tmp_path).files()
    manifest = json.loads(files.pop("manifest.json"))
    by_split = {f"{split}.{kind}" for split in SPLITS for kind in ("jsonl", "bio", "bilou")}
    assert files.keys() == by_split | {"mentions.csv", "mentions.geojson", "README.md"}
    assert manifest["format_version"] == 1
    assert manifest["files"] == {
        name: {"bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()} for name, data in files.items()
    }


def test_the_card_has_counts_licence_citation_and_credits(team, tmp_path):
    linked_post(team, "Quake in Quito", "Quito", QUITO, event="Quake | <b>2016</b>")
    card = release(team, tmp_path, "1.0", "--licence", "CC0-1.0", "--authors", "R&D Lab").text("README.md")
    for words in (
        r"| Quake \| \<b\>2016\</b\> | 1 | 0 | 0 | 1 |",
        "| City/town/county | 1 | 0 | 0 | 1 |",
        "| Labelled elsewhere and imported | 1 (100.0%) | 1 (100.0%) |",
        "The annotations: CC0-1.0",
        r"author = {R\&D Lab}",
        "OpenStreetMap contributors",
        "GeoNames",
        "aiming at 64/16/20",
    ):
        assert words in card


def test_the_ids_only_edition_has_the_labels_and_none_of_the_words(team, tmp_path):
    post = linked_post(team, "Torrents in Cochin", "Cochin", KOCHI, {"keyword": "Cochin"})
    set_guidelines(team.project, "As in: Torrents in Cochin")
    folder = release(team, tmp_path, "1.0", "--ids-only", "--annotations")
    assert folder.files().keys() == {"train.jsonl", "dev.jsonl", "test.jsonl", "README.md", "manifest.json"}
    assert not any(b"Torrents" in data or b"Cochin" in data for data in folder.files().values())
    [mention] = folder.posts()[post.external_id]["location_mentions"]
    assert (mention["start_offset"], mention["end_offset"], mention["toponym"]) == (12, 18, KOCHI)


def test_the_card_has_the_agreement_also_on_posts_that_wait_for_review(db, tmp_path):
    team, text = Team(annotators=2), "Water rising at Vembanad Lake and in Kochi"
    team.post(text)
    for person, lake in zip(team.annotators(2), ("Vembanad Lake", "Vembanad"), strict=True):
        person.label(span(text, lake), span(text, "Kochi"))
    card = release(team, tmp_path).text("README.md")
    assert "posts that wait for review: 1" in card
    assert "kappa over BIO tags | 0.733 | 1 post |" in card
    assert "F1 over typed spans | 0.500 | 1 post |" in card


def test_the_card_counts_the_people_who_worked_on_each_item(db, tmp_path):
    team, text = Team(annotators=1, small_team=True), "Rain in Galle"
    alone = team.person("annotator", "meta", "admin")
    team.post(text)
    alone.label(span(text, "Galle"))
    while item := alone.next("linking"):
        alone.put("linking", item, toponym=item["candidates"][0]["id"], confidence=3)
    team.post(text, span(text, "Galle"))
    for person in team.annotators(2):
        person.link("geonames:1246294")
    card = release(team, tmp_path).text("README.md")
    assert "| Labelled by one person, with no review | 1 |" in card
    assert "| Imported as decided | 1 |" in card
    assert "judged by one person in all | 1 |" in card
    assert "| Decided in phase 1, judged by 2 people in all | 1 |" in card
    assert "two annotators each" not in card


def test_a_long_list_in_a_request_gets_a_short_refusal(team):
    body = {"version": "1", "shares": [None] * 50_000, "dev_events": [None] * 50_000}
    response = team.person("admin").client.post("/api/projects/flood/releases/", body, format="json")
    assert (response.status_code, list(response.json())) == (400, ["shares", "dev_events"])
    assert len(response.content) < 300
