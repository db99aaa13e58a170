"""The labelling and review pages, in a real browser."""

import pytest
from playwright.sync_api import expect

from annotator.posts.models import Suggestion
from annotator.workflow.models import Assignment
from tests.browser import drag, press, serious_faults, submit, word
from tests.team import Team, span

TEXT = "Water rising at Vembanad Lake and in Kochi"
KOCHI, LAKE = span(TEXT, "Kochi"), span(TEXT, "Vembanad Lake", "oth")


@pytest.fixture
def team(transactional_db):
    return Team(order="oldest")


@pytest.fixture
def labelling(team, open_as):
    def labelling(*texts, lang="en", sample="pool", **options):
        for text in texts:
            team.post(text, lang=lang, sample=sample)
        page = open_as(team.person(), "label/", **options)
        page.wait_for_selector("#bench[data-state=working]")
        return page

    return labelling


def stored():
    return [vote.answer["spans"] for vote in Assignment.objects.votes().order_by("pk")]


def positions(page):
    return page.locator(".editor [data-token]").evaluate_all(
        "words => words.map(word => Object.values(word.getBoundingClientRect().toJSON()).slice(0, 4))"
    )


def test_offsets_are_code_points_and_a_draft_survives_a_reload(labelling):
    page = labelling("🌊🌊 Flood in Kochi 🇮🇳👨‍👩‍👧")
    word(page, "Kochi").click()
    press(page, "4")
    page.reload()
    expect(page.locator(".editor mark")).to_have_text("Kochi")
    assert page.locator(".editor [data-token]").all_text_contents()[-2:] == ["🇮🇳", "👨‍👩‍👧"]
    submit(page)
    assert stored() == [[{"start": 12, "end": 17, "type": "ctc"}]]


def test_marking_arabic_moves_no_word(labelling):
    page = labelling("انفجار في مرفأ بيروت اليوم", lang="ar")
    before = positions(page)
    drag(page, "مرفأ", "بيروت")
    press(page, "5")
    expect(page.locator(".editor .tag")).to_contain_text("Building/landmark")
    assert positions(page) == [pytest.approx(box, abs=0.1) for box in before]
    assert serious_faults(page) == []
    submit(page)
    assert stored() == [[{"start": 10, "end": 20, "type": "lan"}]]


def test_a_post_that_starts_in_latin_runs_right_to_left_and_a_drag_works_both_ways(labelling):
    text = "RT @user: سيول في شارع 60 الآن"
    page = labelling(text, text, lang="ar")
    assert word(page, "RT").bounding_box()["x"] > word(page, "الآن").bounding_box()["x"]
    for ends in (("شارع", "60"), ("60", "شارع")):
        drag(page, *ends)
        press(page, "6")
        submit(page)
    assert stored() == [[span(text, "شارع 60", "oth")]] * 2


def test_part_of_a_word_is_marked_by_key_or_by_dragging_with_alt(labelling):
    page = labelling("حريق ببيروت الآن", "حريق ببيروت الآن", lang="ar")
    box = word(page, "ببيروت").bounding_box()
    word(page, "ببيروت").click()
    press(page, "4", "[")
    expect(page.locator(".editor mark")).to_have_text("بيروت")
    # Were the first letter shaped apart from the rest, the word would grow.
    assert word(page, "بيروت").bounding_box()["x"] == pytest.approx(box["x"], abs=1)
    second_letter = word(page, "بيروت").bounding_box()
    submit(page)

    middle = box["y"] + box["height"] / 2
    page.keyboard.down("Alt")
    page.mouse.move(second_letter["x"] + second_letter["width"] - 2, middle)
    page.mouse.down()
    page.mouse.move(box["x"] + 2, middle)
    page.mouse.up()
    page.keyboard.up("Alt")
    press(page, "4")
    submit(page)
    assert stored() == [[{"start": 6, "end": 11, "type": "ctc"}]] * 2


def test_a_rightly_suggested_post_takes_one_key(team, labelling):
    Suggestion.objects.create(post=team.post(TEXT), spans=[LAKE, KOCHI], source="v1")
    page = labelling()
    expect(page.locator(".editor mark.suggested")).to_have_count(2)
    submit(page)
    assert stored() == [[LAKE, KOCHI]]
    expect(page.get_by_text("Every post has been labelled").or_(page.get_by_text("done your part"))).to_be_visible()


@pytest.mark.parametrize(("spans", "after"), [([KOCHI], [{**KOCHI, "type": "sta"}]), ([LAKE, KOCHI], [LAKE, KOCHI])])
def test_a_types_key_retypes_the_only_mark_and_guesses_at_none_of_several(team, labelling, spans, after):
    Suggestion.objects.create(post=team.post(TEXT), spans=spans, source="v1")
    page = labelling()
    press(page, "2")
    submit(page)
    assert stored() == [after]


def test_one_click_marks_with_the_likeliest_type_and_offers_the_repeats(labelling):
    text = "Help Nepal now, #Nepal needs it"
    page = labelling(text)
    word(page, "Nepal").click()
    expect(page.locator(".editor mark.offered")).to_have_count(1)
    press(page, "a")
    submit(page)
    assert stored() == [[{"start": 5, "end": 10, "type": "con"}, {"start": 17, "end": 22, "type": "con"}]]


def test_on_a_control_post_the_person_must_choose_the_type(labelling):
    page = labelling(TEXT, sample="control")
    word(page, "Kochi").click()
    press(page, "Enter")
    expect(page.locator(".editor .tag")).to_contain_text("Choose a type")
    press(page, "4")
    submit(page)
    assert stored() == [[KOCHI]]


def test_the_keyboard_alone_marks_retypes_removes_and_undoes(labelling):
    page = labelling(TEXT)
    press(page, "ArrowRight", "1", "Backspace", *["ArrowRight"] * 3, "Shift+ArrowRight", "2", "6")
    press(page, *["ArrowRight"] * 3, "4", "ArrowUp", "Delete", "z")
    submit(page)
    assert stored() == [[LAKE, KOCHI]]


def test_it_works_by_touch_on_a_phone(labelling):
    page = labelling(TEXT, viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True)
    word(page, "Kochi").tap()
    page.get_by_role("button", name="City/town/county").tap()
    first, last = (word(page, text).bounding_box() for text in ("Vembanad", "Lake"))
    touch = page.context.new_cdp_session(page)
    points = [(first["x"] + 5, first["y"] + 9), (first["x"] + 60, first["y"] + 9), (last["x"] + 9, last["y"] + 9)]
    for kind, (x, y) in zip(["touchStart", "touchMove", "touchMove"], points, strict=True):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.get_by_role("button", name="Other").tap()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_role("button", name="Submit").tap()
    page.wait_for_selector('#bench[data-saved="1"]')
    assert stored() == [[LAKE, KOCHI]]


def test_an_answer_made_offline_shows_the_failure_outlives_the_tab_and_is_stored_once(labelling):
    page = labelling(TEXT)
    word(page, "Kochi").click()
    press(page, "4")
    page.route("**/api/**", lambda route: route.abort())
    press(page, "Enter", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Answers not saved yet: 1")
    assert stored() == []

    again, url = page.context.new_page(), page.url
    page.close()
    again.goto(url)
    again.wait_for_selector("#bench[data-state=empty]")
    assert stored() == [[KOCHI]]
    assert again.evaluate("localStorage.length") == 0


def test_an_answer_that_came_too_late_says_so(labelling):
    page = labelling(TEXT)
    Assignment.objects.update(state="lapsed", slot=None)
    Assignment.objects.get().task.on_same_item().update(state="done")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved:")


def test_a_person_goes_back_flags_and_skips(labelling):
    page = labelling(TEXT, "Second post")
    submit(page)
    expect(page.locator(".editor .text")).to_have_text("Second post")
    press(page, "b")
    word(page, "Kochi").click()
    press(page, "4", "f")
    page.keyboard.type("Which Kochi?\n")
    expect(page.locator("#flag")).to_have_attribute("aria-pressed", "true")
    submit(page)
    press(page, "s")
    page.keyboard.type("Spam\n")
    page.wait_for_selector("#bench[data-state=empty]")
    answers = Assignment.objects.order_by("pk").values_list("answer", "skip_reason")
    assert list(answers) == [({"spans": [KOCHI], "flag": "Which Kochi?"}, ""), (None, "Spam")]


def test_the_reviewer_sees_the_annotations_aligned_and_takes_a_span(team, open_as):
    post = team.post(TEXT)
    a, b, c = team.annotators()
    a.label(LAKE, KOCHI), b.label(span(TEXT, "Vembanad", "oth"), KOCHI), c.label()
    page = open_as(team.person("meta"), "review/")
    expect(page.locator(".annotation")).to_have_count(3)
    assert len({round(kochi.bounding_box()["x"]) for kochi in page.get_by_text("Kochi", exact=True).all()[:4]}) == 1
    assert serious_faults(page) == []
    word(page, "Lake", ".annotation").click()
    submit(page)
    assert [mention.text for mention in post.mentions.decided().order_by("start")] == ["Vembanad Lake", "Kochi"]


def test_retyping_one_occurrence_offers_to_retype_the_other_suggestions(team, labelling):
    text = "Midlands sends aid, says the Midlands minister"
    spans = [{"start": start, "end": start + 8, "type": "ctc"} for start in (0, 29)]
    Suggestion.objects.create(post=team.post(text), spans=spans, source="v1")
    page = labelling()
    press(page, "ArrowDown", "2", "a")
    submit(page)
    assert stored() == [[{**each, "type": "sta"} for each in spans]]


def test_a_guessed_type_follows_the_borders_and_a_chosen_one_stays(labelling):
    page = labelling("Aid for #NepalQ", "Aid for #NepalQ")
    for keys in (["]"], ["6", "]"]):
        word(page, "NepalQ").click()
        press(page, *keys)
        submit(page)
    assert stored() == [[{"start": 9, "end": 14, "type": code}] for code in ("con", "oth")]
