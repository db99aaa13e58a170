import csv
import io
import time
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.importing.reading.rows import Rejected
from tests.importing.made import jsonl, left_out, read, rows

CLEAN = 'id,text,date\n1,"Flood in Kochi, again",2018-08-16\n2,حريق ببيروت الآن,2020-08-04\n'
POSTS = [("1", "Flood in Kochi, again", "2018-08-16"), ("2", "حريق ببيروت الآن", "2020-08-04")]


def seen(found):
    return [(row.external_id, row.text, row.posted_at.date().isoformat()) for row in found]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cells in sheets:
        sheet = book.create_sheet()
        for row in cells:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN.encode("utf-8-sig")),
        ("a.csv", CLEAN.encode("utf-16")),
        ("a.CSV", CLEAN.replace("\n", "\r\n")),
        ("a.csv", CLEAN.replace("\n", "\r")),
        ("a.csv", "Tweets\nExported today, by Sam\n\n" + CLEAN.replace("\n", "\n,,\n")),
        (
            "a.csv",
            "sep=;\nTweet ID;Full Text;Created At\n1;Flood in Kochi, again;16.08.2018\n2;حريق ببيروت الآن;4.8.2020",
        ),
        ("a.csv", 'ID, Text, Date\n1, "Flood in Kochi, again", 8/16/2018\n2, حريق ببيروت الآن, 8/4/2020'),
        ("a.txt", "text\tid\tdate\nFlood in Kochi, again\t1\t43328\nحريق ببيروت الآن\t2\t4 Aug 2020".encode("utf-16")),
        ("a.csv", CLEAN.replace("\n1,", '\n="1",').replace("\n2,", "\nid,text,date\n2.0,")),
        ("a.xlsx", workbook([["Notes"]], [["A title"], [], ["id", "text", "date"], *POSTS])),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_posts(name, content):
    assert seen(rows(name, content)) == POSTS


def test_a_line_break_in_a_cell_stays_as_it_is():
    first, second = rows("a.csv", 'id,text\r\n1,"Road shut\r\nin Galle"\r\n2,Rain\r\n')
    assert (first.text, first.text[14:19], second.line) == ("Road shut\r\nin Galle", "Galle", 4)


@given(st.lists(st.text('a ,;"\t\r\nب🌊\\', min_size=1).filter(str.strip), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_is_read_back(texts, separator):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [row.text for row in rows("a.csv", file.getvalue())] == texts


def test_long_ids_are_exact_and_a_rounded_one_is_rejected_by_line():
    first, second, third = read("a.csv", "id,text\n1234567890123456789,a\n1234567890123456790,b\n1.23457E+18,c\n")
    assert (first.external_id, second.external_id) == ("1234567890123456789", "1234567890123456790")
    assert third.line == 4
    assert "spreadsheet rounded" in third.reason


def test_a_long_id_that_excel_holds_as_a_number_is_rejected():
    short, long = read("a.xlsx", workbook([["id", "text"], [12, "a"], [1234567890123450000, "b"]]))
    assert short.external_id == "12"
    assert "spreadsheet rounded" in long.reason


def test_another_encoding_is_named_as_the_cause_and_read_when_given():
    content = CLEAN.encode("cp1256")
    assert "--encoding" in read("a.csv", content)[1].reason
    assert seen(rows("a.csv", content, encoding="cp1256")) == POSTS
    (unmarked,) = read("a.csv", CLEAN.encode("utf-16-le"))
    assert "--encoding" in unmarked.reason


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2,a\0b", "NUL"),
        ('2,"never closed', "quotation marks"),
        ("2,a,b", "3 cells"),
        ("2,", "no text"),
        (",a", "no id"),
    ],
)
def test_a_broken_row_spoils_no_other(line, cause):
    before, broken, *after = read("a.csv", f'id,text\n1,Rain\n{line}\n3,Wind\n4,"Hail, too"\n')
    assert (broken.line, cause in broken.reason) == (3, True)
    assert [(row.line, row.text) for row in (before, *after)] == [(2, "Rain"), (4, "Wind"), (5, "Hail, too")]


def test_a_tsv_file_with_no_quoting_keeps_its_quotation_marks():
    found = rows("a.tsv", 'tweet_id\ttweet_text\n1\t"Help" she said\n2\t"Cut off\n3\tRain\n')
    assert [row.text for row in found] == ['"Help" she said', '"Cut off', "Rain"]


def test_a_text_file_is_a_post_a_line_unless_it_has_a_header():
    lines = ["Stuck on the roof, text, do not call", '"Rain" in Galle', "Message"]
    assert [row.text for row in rows("a.txt", " \n\n".join(lines))] == lines
    assert [row.text for row in rows("a.txt", "Text\nRain, in Galle\n")] == ["Rain, in Galle"]


def test_a_column_of_another_name_is_asked_for():
    content = "no,what\n7,Rain\n"
    assert "--column text=NAME" in read("a.csv", content)[0].reason
    (row,) = rows("a.csv", content, columns={"text": "What", "id": "no"})
    assert (row.external_id, row.text) == ("7", "Rain")


@pytest.mark.parametrize(
    "spelled",
    [
        "Tue Aug 04 15:07:00 +0000 2020", "2020-08-04T18:07:00+03:00", "2020-08-04 15:07:00.000Z", "1596553620",
        "1596553620000", "August 4, 2020 3:07 PM", "2020/08/04 15:07", "Tue Aug 04 2020 18:07:00 GMT+0300 (EEST)",
    ],
)  # fmt: skip
def test_dates_are_read_in_their_many_spellings(spelled):
    assert rows("a.tsv", f"text\tdate\nRain\t{spelled}")[0].posted_at == datetime(2020, 8, 4, 15, 7, tzinfo=UTC)


def test_a_date_that_reads_both_ways_is_settled_by_its_column_or_by_the_option():
    content = "text,date\nRain,01/02/2024\n"
    (refused,) = read("a.csv", content)
    assert isinstance(refused, Rejected)
    assert "--dates dmy" in refused.reason
    assert rows("a.csv", content, dates="mdy")[0].posted_at.month == 1
    found = rows("a.csv", content + "Some wind and more rain,\n" * 9000 + "Hail,25/02/2024\n")
    assert (found[0].posted_at.month, len(found)) == (2, 9002)


@pytest.mark.parametrize("spelled", ["yesterday", "Aug 4", "15:07", "4 Aug 2020 10:00 CST", "99/99/2020"])
def test_a_post_whose_date_is_not_whole_is_kept_without_one(spelled):
    (row,) = rows("a.tsv", f"text\tdate\nRain\t{spelled}")
    assert row.posted_at is None
    assert "cannot be read" in row.repairs[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text,tweet_text\n1,Kochi,Flood in Kochi\n2,Galle,Rain in Galle\n"),
        ("a.xlsx", workbook([["text", "tweet_text"], ["Kochi", "Flood in Kochi"]])),
        ("a.jsonl", jsonl({"text": "Kochi", "tweet_text": "Flood in Kochi"})),
    ],
)
def test_two_likely_columns_of_text_are_asked_about(name, content):
    refusal = read(name, content)[0]
    assert "“text”, “tweet_text”" in refusal.reason
    assert rows(name, content, columns={"text": "tweet_text"})[0].text == "Flood in Kochi"


def test_a_cut_text_beside_the_full_one_is_no_question():
    assert rows("a.csv", "text,full_text\nFlood…,Flood in Kochi\n")[0].text == "Flood in Kochi"


@pytest.mark.parametrize("header", ["id,What,Location", "id,text,start_offset,end_offset"])
def test_a_table_with_no_column_of_posts_is_refused_once(header):
    (refusal,) = read("a.csv", f"{header}\n1,Kochi,Kerala\n2,Galle,\n")
    assert "--column text=NAME" in refusal.reason


def test_every_sheet_is_read_or_named():
    sheets = [["id", "text"], [1, "Rain"], [2, None]], [["Message"], ["Hail"]], [["Wind"]], [["text"], ["Snow"]], []
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(*sheets))), io.BytesIO()
    book["Sheet4"].sheet_state = "hidden"
    book.save(file)
    hidden, headless, rain, rejected, hail = read("a.xlsx", file.getvalue())
    assert (rain.text, hail.text, rejected[:2]) == ("Rain", "Hail", ("a.xlsx, sheet “Sheet1”", 3))
    assert (hidden.file, "hidden" in hidden.reason) == ("a.xlsx, sheet “Sheet4”", True)
    assert (headless.file, "No header" in headless.reason) == ("a.xlsx, sheet “Sheet3”", True)


def with_rows(xml):
    """A workbook of one post, and then these rows."""
    sound, file = zipfile.ZipFile(io.BytesIO(workbook([["text"], ["Rain"]]))), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as book:
        for name in sound.namelist():
            content = sound.read(name).decode()
            book.writestr(name, content.replace("</row></sheetData>", f"</row>{xml}</sheetData>"))
    return file.getvalue()


@pytest.mark.parametrize(
    ("cells", "rows_of_them", "said"),
    [("<c/>" * 4_000_000, 1, "times its size"), ("<c/>" * 200_000, 1, "more cells"), ('<c r="XFD3"/>', 5000, "")],
    ids=["millions of cells", "too many cells", "far cells"],
)
def test_a_small_workbook_is_quick_or_refused(cells, rows_of_them, said):
    content = with_rows(f"<row>{cells}</row>" * rows_of_them)
    began = time.process_time()
    (item,) = read("a.xlsx", content)
    assert time.process_time() - began < 2
    assert said in item.reason if said else item.text == "Rain"


def test_cells_beyond_the_header_are_named():
    content = with_rows('<row r="3"><c r="XFD3"><v>1</v></c></row>')
    assert "right of the header" in left_out("a.xlsx", content)[0][1]
