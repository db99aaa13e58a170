"""Files that give tokens and tags."""

import pytest

from tests.importing.made import jsonl, left_out, marked, read, rows

NUMBERED = """# newdoc id = a
# sent_id = a-1
# text = 洪水在北京, (Kochi)
1\t洪水\tO\tO\t-
2\t在\tO\tO\t-
3\t北京\tB-ctc\tB-sta\tana
4\t,\tO\tO\t-
5\t(\tO\tO\t-
6\tKochi\tB-ctc\tO\tana
7\t)\tO\tO\t-

# text = Chuva no Rio
1\tChuva\tO\tO\t-
2\tem\tO\tO\t-
3\to\tO\tO\t-
4\tRio\tB-ctc\tO\tana
"""


@pytest.mark.parametrize("name", ["eng.train", "a.txt", "a.conll"])
@pytest.mark.parametrize("gap", [" ", "\t"])
def test_of_conll_2003_the_entity_column_is_read(name, gap):
    content = "-DOCSTART- -X- -X- O\n\nRain NN B-NP O\nhit VBD B-VP O\nBeira NNP B-NP B-ctc\n\nHelp VB B-VP O\n"
    first, second = rows(name, content.replace(" ", gap))
    assert (first.text, marked(first), marked(second)) == ("Rain hit Beira", [("Beira", "ctc")], [])


@pytest.mark.parametrize("name", ["a.iob2", "a.txt"])
def test_numbered_tokens_keep_their_own_text(name):
    first, second = rows(name, NUMBERED)
    assert (first.text, marked(first)) == ("洪水在北京, (Kochi)", [("北京", "ctc"), ("Kochi", "ctc")])
    assert (second.text, marked(second)) == ("Chuva no Rio", [("Rio", "ctc")])
    assert left_out(name, NUMBERED) == [(name, "The tags in column 4 were left out.")]


def test_two_columns_of_entities_are_asked_about():
    content = "in O O\nKochi B-ctc B-sta\n"
    (refusal,) = read("a.conll", content)
    assert "columns 2 and 3" in refusal.reason
    assert marked(rows("a.conll", content, columns={"labels": "3"})[0]) == [("Kochi", "sta")]


@pytest.mark.parametrize("name", ["a.txt", "a.conll"])
@pytest.mark.parametrize("line", ["{} {}\n", "{}\t{}\n"])
def test_untagged_tokens_need_no_second_column(name, line):
    tokens = [("#Flood:", ""), ("in", ""), ("Port", "B-ctc"), ("Arthur", "I-ctc"), ("now", "")]
    content = "".join(line.format(*token) for token in tokens) + "\nStay\nsafe\n"
    first, second = rows(name, content)
    assert (first.text, marked(first)) == ("#Flood: in Port Arthur now", [("Port Arthur", "ctc")])
    assert second.text == "Stay safe"


@pytest.mark.parametrize(
    "lines", [["Closed I-45", "Help"], ["Blood needed type O", "Help"], ["Go to B-Wing", "Rain here"]]
)
def test_posts_that_end_in_something_like_a_tag_are_posts(lines):
    assert [row.text for row in rows("a.txt", "\n".join(lines))] == lines


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.jsonl", jsonl({"tokens": ["in", "Kochi"], "ner_tags": ["O", "B-ctc"]}), "in Kochi"),
        ("a.jsonl", jsonl({"text": "in  Kochi", "tokens": ["in", "Kochi"], "tags": ["O", "U-ctc"]}), "in  Kochi"),
        ("a.csv", "tokens,ner_tags\n\"['in', 'Kochi']\",\"['O', 'B-ctc']\"\n", "in Kochi"),
    ],
)
def test_lists_of_tokens_and_tags_are_read(name, content, text):
    (row,) = rows(name, content)
    assert (row.text, marked(row), left_out(name, content)) == (text, [("Kochi", "ctc")], [])


def test_tags_that_are_only_numbers_are_named_as_left_out():
    content = jsonl({"tokens": ["in", "Kochi"], "ner_tags": [0, 5]})
    assert [(row.text, row.labels) for row in rows("a.jsonl", content)] == [("in Kochi", {})]
    assert "The labels in “ner_tags” were left out" in left_out("a.jsonl", content)[0][1]
