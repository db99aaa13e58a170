import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.importing.options import Options
from annotator.importing.reading.reader import Reader
from modelserver.text.masking import mask
from modelserver.text.spans import check_spans
from tests.importing.made import CODES, jsonl, left_out, marked, post, read, rows
from tests.importing.test_reading_archives import zipped

TEXT = "🌊 New York floods, York next"


def with_mentions(*mentions, text=TEXT):
    (row,) = rows("a.jsonl", jsonl({"id": 1, "text": text, "location_mentions": mentions}))
    return [(mark.start, mark.end) for mark in row.marks], row.repairs


def mention(start, end, text=None):
    return {"start_offset": start, "end_offset": end, "type": "ctc", "text": text}


def test_both_of_idrisis_spellings_read_alike_and_no_labels_is_not_no_mentions():
    named = post(1, "Rain in Peru", ("Peru", "Country"))
    coded = named | {"location_mentions": [{"text": "Peru", "type": "CON", "startIdx": 8, "endIdx": 12}]}
    first, second, empty, unlabelled = rows("a.jsonl", jsonl(named, coded, post(3, "Rain"), {"id": 4, "text": "Hail"}))
    assert marked(first) == marked(second) == [("Peru", "con")]
    assert (empty.labels, unlabelled.labels) == ({"a": []}, {})


@pytest.mark.parametrize(
    ("mentions", "spans", "said"),
    [
        ([mention(21, 25, "York")], [(19, 23)], "moved from 21–25 to 19–23"),
        ([mention(3, 11, "New York")], [(2, 10)], "moved"),
        ([mention(2, 10, "Beirut")], [], "not in the post"),
        ([mention(2, 10), mention(2, 10)], [(2, 10)], "given twice"),
        ([mention(6, 10), mention(2, 10)], [(2, 10)], "overlaps “New York”"),
        ([mention(1, 11)], [(2, 10)], "trimmed"),
        ([mention(1, 2)], [], "only white space"),
        ([mention(19, 99)], [], "not within"),
    ],
)
def test_each_fault_is_repaired_by_its_rule_and_reported(mentions, spans, said):
    found, (repair,) = with_mentions(*mentions)
    assert (found, said in repair) == (spans, True)


def test_a_span_may_start_inside_a_word():
    assert with_mentions(mention(6, 11, "بيروت"), text="حريق ببيروت الآن") == ([(6, 11)], [])


def test_a_report_shows_no_handle():
    _, (repair,) = with_mentions(mention(1, 4), mention(1, 4), text="@sam is in York")
    assert "sam" not in repair


OFFSETS = st.integers(-2, 14)


@given(
    st.text("ab ب🌊\u200f", min_size=1, max_size=12).filter(str.strip),
    st.lists(st.builds(mention, OFFSETS, OFFSETS, st.none() | st.text("ab ب🌊", max_size=3)), max_size=5),
)
def test_repaired_mentions_are_always_a_valid_annotation_and_none_goes_unreported(text, mentions):
    (row,) = rows("a.jsonl", jsonl({"text": text, "location_mentions": mentions}))
    check_spans([mark.span for mark in row.marks], text, ["ctc"])
    assert len(row.marks) + len(row.repairs) >= len(mentions)


def test_phrases_without_offsets_each_find_their_own_place():
    phrases = [["york", "ctc"], ["New York", "ctc"]]
    assert with_mentions(*phrases) == ([(2, 10), (19, 23)], [])
    assert with_mentions(["St . Louis", "ctc"], text="@St.Louis Eastst. Louis St. Louis") == ([(24, 33)], [])


@pytest.mark.parametrize("tags", ["O B-ctc I-ctc B-sta", "O B-ctc L-ctc U-sta", "O I-ctc E-ctc S-State"])
@pytest.mark.parametrize(
    ("name", "line"), [("a.txt", "{} {}\n"), ("a.conll", "{} -X- _ {}\r\n"), ("a.tsv", "{}\t{}\n")]
)
def test_conll_is_read_in_each_scheme(tags, name, line):
    one = "".join(map(line.format, ["#", "Port", "Arthur", "Texas"], tags.split()))
    first, second = rows(name, f"-DOCSTART- -X- O\n{one}\n\n{line.format('Rain', 'O')}")
    assert (first.text, first.line, second.text) == ("# Port Arthur Texas", 2, "Rain")
    assert marked(first) == [("Port Arthur", "ctc"), ("Texas", "sta")]


def test_a_handle_that_conll_cut_up_is_masked_all_the_same():
    (row,) = rows("a.txt", "@ O\nsam O\n_ O\nlee O\nmeet O\n@ O\nGalle U-ctc\n")
    assert (mask(row.text), marked(row)) == ("@0000000 meet @ Galle", [("Galle", "ctc")])


def test_doccanos_offsets_are_utf16_and_its_empty_rows_are_no_answer():
    marks = {"id": 1, "text": "🇱🇧 Tyre", "label": [[5, 9, "ctc"]], "Comments": []}
    first, second = rows("sam.jsonl", jsonl(marks, marks | {"id": 2, "label": []}))
    assert (list(first.labels), marked(first), second.labels) == (["sam"], [("Tyre", "ctc")], {})


def test_label_studios_two_exports_say_alike_who_marked_what():
    value = {"start": 2, "end": 10, "text": "New York", "labels": ["ctc"]}
    data = {"text": TEXT, "tweet_id": "77"}
    answers = [
        {"completed_by": 2, "result": [{"value": value}, {"value": {"choices": ["urgent"]}}]},
        {"completed_by": 3, "result": []},
        {"completed_by": 4, "result": [], "was_cancelled": True},
    ]
    extra = {"id": 1, "annotation_id": 5, "created_at": "2027-01-01T00:00:00Z"}
    short = [data | extra | {"annotator": 2, "label": [value]}, data | extra | {"annotator": 3}]
    for export in ([{"id": 1, "data": data, "annotations": answers}], short):
        (row,) = rows("a.json", json.dumps(export))
        assert (row.external_id, row.posted_at) == ("77", None)
        spans = {who: [mark.span for mark in marks] for who, marks in row.labels.items()}
        assert spans == {"Label Studio user 2": [(2, 10, "ctc")], "Label Studio user 3": []}


def test_a_column_that_only_shares_a_name_with_labels_is_ignored():
    (row,) = rows("a.csv", "id,text,label,location\n1,Rain,urgent,[home]\n")
    assert row.labels == {}
    (row,) = rows("a.jsonl", jsonl({"text": "Rain", "mentions": [{"username": "sam"}], "data": {"likes": 3}}))
    assert (row.text, row.labels) == ("Rain", {})


@pytest.mark.parametrize(
    "fields", [{"places": [{"start": 8, "end": 13, "kind": "ctc"}]}, {"gold": [[8, 13, "ctc"]]}, {"Location": "Kochi"}]
)
def test_labels_that_are_not_read_are_named(fields):
    ((_, reason),) = left_out("a.jsonl", jsonl({"text": "Rain in Kochi"} | fields))
    assert f"The labels in “{next(iter(fields))}” were left out" in reason


def test_labels_under_any_key_are_read_once_it_is_named():
    content = jsonl({"text": "Rain in Kochi", "gold": [[8, 13, "ctc"]], "user": "sam"}, {"text": "Hail"})
    first, second = rows("a.jsonl", content, columns={"labels": "gold"})
    assert (marked(first), second.labels) == ([("Kochi", "ctc")], {})
    assert left_out("a.jsonl", content, columns={"labels": "gold"}) == [
        ("a.jsonl", "These columns were not stored: “user”.")
    ]


def test_only_what_prodigys_annotator_accepted_is_an_answer():
    task = {"text": "in Kochi", "_view_id": "ner_manual", "_annotator_id": "ana"}
    spans = {"spans": [{"start": 3, "end": 8, "label": "ctc"}]}
    answers = [task | spans | {"answer": answer} for answer in ("accept", "reject", "ignore")]
    accepted, rejected, ignored, empty = rows("a.jsonl", jsonl(*answers, task | {"answer": "accept"}))
    assert (marked(accepted), rejected.labels, ignored.labels) == ([("Kochi", "ctc")], {}, {})
    assert (empty.labels, "“reject”" in rejected.repairs[0]) == ({"ana": []}, True)


BRAT = {
    "a.txt": "Rain in Galle\n\n Fire in Tyre\n",
    "a.ann": "T1\tctc 24 28\tTyre\nT2\tctc 8 13\tGalle\nR1\tNear Arg1:T1\n",
}


def test_brats_two_files_are_read_together():
    first, second = rows("x.zip", zipped(BRAT))
    assert (marked(first), marked(second), second.repairs) == ([("Galle", "ctc")], [("Tyre", "ctc")], [])
    assert [file for file, _ in left_out("x.zip", zipped(BRAT))] == ["x.zip/a.ann"]
    assert "together with the .txt" in read("a.ann", BRAT["a.ann"])[0].reason


def test_the_command_finds_brats_labels_beside_their_text(load, tmp_path):
    (tmp_path / "a.ann").write_text(BRAT["a.ann"])
    result = load("a.txt", BRAT["a.txt"])
    assert (result["suggestions"], result["rejected"]) == (2, [])


def doccano(text, start, end):
    return {"text": text, "label": [[start, end, "ctc"]], "Comments": []}


@pytest.mark.parametrize(
    ("text", "start"),
    [("🌊🌊 Flood in Kochi", 12), ("🌊🌊 Flood in Kochi", 14), ("🇮🇳 Flood in Kochi now", 11), ("سُيول Kochi now", 5)],
)
def test_doccanos_offsets_are_read_as_the_file_counts_them(text, start):
    assert marked(rows("a.jsonl", jsonl(doccano(text, start, start + 5)))[0]) == [("Kochi", "ctc")]


def test_offsets_that_fit_both_ways_are_settled_by_the_other_rows_or_by_the_option():
    either = doccano("🌊🌊🌊 LA NY", 7, 9)
    assert "count grapheme clusters" in read("a.jsonl", jsonl(either))[0].reason
    assert marked(rows("a.jsonl", jsonl(either), offsets="utf-16")[0]) == [("LA", "ctc")]
    assert marked(rows("a.jsonl", jsonl(either, doccano("🌊 in Kochi", 5, 10)))[0]) == [("NY", "ctc")]


def test_every_mention_of_one_phrase_gets_a_place():
    spans, repairs = with_mentions(*[["Kochi", "ctc"]] * 150, text="Kochi, " * 150)
    assert (spans, repairs) == ([(7 * n, 7 * n + 5) for n in range(150)], [])


@pytest.mark.parametrize("name", ["Kochi", "Ward{}"])
@pytest.mark.parametrize("offsets", [{}, {"start": 1, "end": 4}])
def test_a_long_post_with_a_thousand_mentions_is_read_quickly(name, offsets):
    names = [name.format(n) for n in range(1000)]
    text = "".join(f"{name} is flooded, call @sam on 7135550142 ".ljust(48) for name in names)
    began = time.process_time()
    spans, _ = with_mentions(*({"text": name, "type": "ctc"} | offsets for name in names), text=text)
    assert time.process_time() - began < 2
    assert len(spans) == (1 if offsets and name == "Kochi" else 1000)


def test_mentions_of_an_unknown_type_or_none_can_be_kept_untyped():
    spans = [{"start": 0, "end": 4, "type": "LOC"}, {"start": 5, "end": 10}, {"text": "Peru", "type": "Country"}]
    record = {"text": "Tyre Galle Peru", "spans": spans}
    (row,) = Reader(Options(), CODES, keep_untyped=True).records([record])
    assert marked(row) == [("Tyre", ""), ("Galle", ""), ("Peru", "con")]
    assert rows("a.jsonl", jsonl(record))[0].unknown_types == ("LOC", "(none)")
