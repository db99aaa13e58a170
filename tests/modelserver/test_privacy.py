import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from modelserver.privacy import mask

ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")
PERSIAN_DIGITS = str.maketrans("0123456789", "۰۱۲۳۴۵۶۷۸۹")
PHONES = [
    "555-0142", "(713) 555-0142", "713.555.0142", "+1 713 555 0142", "+44 (0) 20 7946 0958", "03123456", "03/123456",
    "03 12 34 56", "01.12.23.45.67", "0300-1234567", "+961 71 123 000", "00961-3-123456", "713 - 555 - 0142",
    "713\u2011555\u20110142", "\u202a+965 \u200e5512 3456\u202c", "71  123  456", "7 1 3 5 5 5 0 1 4 2",
]  # fmt: skip
KEPT = [
    "4/8/2020", "04.08.2020 - 202 missing", "2020-08-04 18:07:33", "08/30/2019 1700", "28 - 2 - 1441", "9-10/11/2018",
    "9/14/17 10 dead", "3 June 2017 02.00pm", "10:30-11:45", "2017-2019", "1,250,000", "1,50,000 2018", "$1250000",
    "1.250.000", "2 500 000", "25000000", "1234567 dollars", "1500-2000 homes", "30,000 - 40,000", "29.7604, -95.3698",
    "33.90134 35.51902", "I-10 610 290", "FM 1960 249", "13620 - 163 Street", "شارع 60 2018 12", "911", "77002",
    "https://t.co/1234567890", "https://example.org/news/47595863?page=12345678", "example.org/world-47595863",
    "pic.twitter.com/Ab12345678", "https://twitter.com/i/web/status/1234567890123456789", "meet @ Houston",
]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("RT @some_user: Kochi", "RT @000000000: Kochi"),
        ("@aid2 6.2 quake 09/25/2017", "@0000 6.2 quake 09/25/2017"),
        ("@sara.Houston is under water", "@0000.Houston is under water"),
        ("@saraبيروت تحترق", "@0000بيروت تحترق"),
        ("شكرا @أحمد_علي من صور", "شكرا @00000000 من صور"),
        ("＠sara, @josé and @sam.lee_9", "＠0000, @0000 and @000.00000"),
        ("@sara-k.bsky.social @al@mas.to", "@0000-0.0000.000000 @00@000.00"),
        ("write to a.b+c@relief.org.", "write to 0.0+0@000000.000."),
        ("o'neil@aid.ie josé@aid.es", "0'0000@000.00 0000@000.00"),
        ("راسلوناsara@aid.org", "راسلونا0000@000.000"),
        ("سارة@عون.مصر", "0000@000.000"),
        ("sara @ gmail.com", "0000 @ 00000.000"),
        ("sara[at]aid[dot]org", "0000[00]000[000]000"),
        ("https://twitter.com/sara/status/1234567890", "https://twitter.com/0000/status/1234567890"),
        ("https://medium.com/@sara/floods", "https://medium.com/@0000/floods"),
        ("https://bsky.app/profile/did:plc:ab/post/3k", "https://bsky.app/profile/000:000:00/post/3k"),
        ("facebook.com/profile.php?id=1004", "facebook.com/profile.php?id=0000"),
        ("wa.me/96171123456", "wa.me/00000000000"),
        ("https://a.org/?to=sara%40aid.org", "https://a.org/?to=0000%00000.000"),
        ("03123456,71123456", "00000000,00000000"),
        ("1.0791234567", "0.0000000000"),
        ("https://t.co/abcللتواصل0791234567", "https://t.co/abcللتواصل0000000000"),
        ("on 4/8/2020 03123456", "on 4/8/2020 00000000"),
        ("call 600.123.456", "call 000.000.000"),
        ("الرقم: 71 123 000", "الرقم: 00 000 000"),
    ],
)
def test_names_and_numbers_are_masked_and_the_rest_stays(text, masked):
    assert mask(text) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize("digits", [{}, ARABIC_DIGITS, PERSIAN_DIGITS])
@pytest.mark.parametrize("around", ["{}", "Stuck in Kochi {} please", "عالقون في صور{}ساعدونا", "Galle:{}."])
def test_no_phone_number_survives_in_either_script(around, digits):
    for phone in PHONES:
        assert mask(around.format(phone.translate(digits))) == around.format(regex.sub(r"\d", "0", phone))


@pytest.mark.parametrize("digits", [{}, ARABIC_DIGITS])
def test_dates_times_amounts_roads_and_links_stay(digits):
    texts = [f"Update {kept.translate(digits)} now" for kept in KEPT]
    assert [text for text in texts if mask(text) != text] == []


PIECES = st.sampled_from([*PHONES, *KEPT, "@", "@sara", "a@b.org", "بيروت", "🌊", ".", " ", "\n", "-", "/"])


@given(st.lists(PIECES | st.text(max_size=5), max_size=12).map("".join))
def test_masking_only_ever_turns_characters_into_zeros(text):
    masked = mask(text)
    assert all(new in (old, "0") for old, new in zip(text, masked, strict=True))
    assert not regex.search(r"@0*[A-Za-z1-9_]", masked)


@given(st.text("0123456789", min_size=7, max_size=11), st.sampled_from(["", " ", "-"]), st.integers(2, 4))
def test_any_number_that_starts_with_a_zero_is_masked(digits, gap, at):
    assert not regex.search("[1-9]", mask(f"help 0{digits[:at]}{gap}{digits[at:]} soon"))
