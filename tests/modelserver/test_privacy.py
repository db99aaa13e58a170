import time

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from modelserver.text.masking import mask

ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")
PERSIAN_DIGITS = str.maketrans("0123456789", "۰۱۲۳۴۵۶۷۸۹")
PHONES = [
    "555-0142", "(713) 555-0142", "713.555.0142", "+1 713 555 0142", "+44 (0) 20 7946 0958", "03123456", "03/123456",
    "03 12 34 56", "01.12.23.45.67", "0300-1234567", "+961 71 123 000", "00961-3-123456", "713 - 555 - 0142",
    "713\u2011555\u20110142", "\u202a+965 \u200e5512 3456\u202c", "71  123  456", "7 1 3 5 5 5 0 1 4 2",
    "70.123456", "71.123.456", "9900 5500", "5500-9900", "99000000", "71 123 000", "713•555•0142", "713 · 555 · 0142",
    "713_555_0142", "713*555*0142", "713,555,0142", "[713] 555-0142", "98765-4321", "70.123456, 76.543210",
    "+91 9847012345", "+91 98470 12345", "1-800-555-0142", "713-555-0142 555-0143", "0091 9847012345 9847054321",
]  # fmt: skip
KEPT = [
    "4/8/2020", "04.08.2020 - 202 missing", "2020-08-04 18:07:33", "08/30/2019 1700", "28 - 2 - 1441", "9-10/11/2018",
    "9/14/17 10 dead", "3 June 2017 02.00pm", "10:30-11:45", "2017-2019", "1,250,000", "1,50,000 2018", "$1250000",
    "1.250.000", "2 500 000", "25000000 dollars", "1234567 dollars", "1500-2000 homes", "30,000 - 40,000",
    "29.7604, -95.3698",
    "33.90134 35.51902", "I-10 610 290", "FM 1960 249", "13620 - 163 Street", "شارع 60 2018 12", "911", "77002",
    "https://t.co/1234567890", "pic.twitter.com/Ab12345678", "bit.ly/vXkLm", "meet @ Houston", "www.relief.in",
    "77002-1234", "CA 94103-1234", "(29.76 -95.36)", "N29 45 37.5", "N29 45 37.5 W95 21 47.2", "29 45 37.5 N",
    "1200-1400 block of Main St", "8/27 12345 Main St", "12803 1/2 Main St",
    "lat: 29.776449", "29.776449° N", "12345 21st Street", "Ft.Myers/Naples", "U.S./Mexico", "donate at redcross.org",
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
        ("sara[AT]gmail[DOT]com", "0000[00]00000[000]000"),
        ("sara {at} aid (dot) org", "0000 {00} 000 (000) 000"),
        ("sara at aid dot org", "0000 00 000 000 000"),
        ("sara at gmail.com", "0000 00 00000.000"),
        ("mail sara @redcross.org", "mail 0000 @00000000.000"),
        ("Houston @sara.bsky.social", "Houston @0000.0000.000000"),
        ("RT @paper.com: Kochi", "RT @00000.000: Kochi"),
        ("@\u200esara in Tyre", "@\u200e0000 in Tyre"),
        ("@<span>sara</span>", "@<span>0000</span>"),
        ("by @ sara_k and u/sara", "by @ 000000 and u/0000"),
        ("instagram.com/stories/sara", "instagram.com/0000000/0000"),
        ("PayPal.com/paypalme/sara", "PayPal.com/00000000/0000"),
        ("t.me/s/sara", "t.me/0/0000"),
        ("https://fxtwitter.com/sara/status/1 4521 Elm", "https://fxtwitter.com/0000/000000/0 4521 Elm"),
        ("https://some.where?u=sara#me", "https://some.where?0=0000#00"),
        ("https://sara.tumblr.com", "https://0000.tumblr.com"),
        ("https://t.co/abc?via=sara", "https://t.co/abc?000=0000"),
        ("https://t.co/abc,https://x.com/sara", "https://t.co/abc,https://x.com/0000"),
        ("at://did:plc:ab/post/3k", "at://000:000:00/0000/00"),
        ("https://a.org/12345678 77002", "https://a.org/00000000 77002"),
        ("www.relief.in,9847054321", "www.relief.in,0000000000"),
        ("Rami/03123456", "Rami/00000000"),
        ("rescue 9847012345 people trapped", "rescue 0000000000 people trapped"),
        ("713-555-0142 4521 Braeswood Blvd", "000-000-0000 4521 Braeswood Blvd"),
        ("(713) 555-0142 4521 Braeswood", "(000) 000-0000 4521 Braeswood"),
        ("555-0142 4521 N Braeswood Blvd", "000-0000 4521 N Braeswood Blvd"),
        ("TX 77096 713-555-0142", "TX 77096 000-000-0000"),
        ("TX 77096 (713) 555-0142", "TX 77096 (000) 000-0000"),
        ("TX 77096 555-0142", "TX 77096 000-0000"),
        ("Kochi 682001 9847012345", "Kochi 682001 0000000000"),
        ("+91 98470 12345 MG Road", "+00 00000 00000 MG Road"),
        ("713 555 0142 Main St", "000 000 0000 Main St"),
        ("5500-9900 Salmiya Street", "0000-0000 Salmiya Street"),
        ("W95 21 47.2 713-555-0142", "W95 21 47.2 000-000-0000"),
        ("شارع 70 123456", "شارع 00 000000"),
        ("call 77002-1234", "call 00000-0000"),
        ("wa.me/96171123456", "wa.me/00000000000"),
        ("https://a.org/?to=sara%40aid.org", "https://a.org/?00=0000%00000.000"),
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


HOSTILE = [
    "1", "1 ", "1,", "1.", ",111", "a.", "a@", "@", "@a-", "a at ", "a dot ", "a[at]", "/0", "a/0 ", "www.",
    "http://", "@<span>", "\u200e", "@\u200e", "2017 ", "713-555-0142 ", "N1 ", "$1", "a'", "ب@", "0", "a-",
]  # fmt: skip


def test_hostile_text_takes_time_in_line_with_its_length():
    for piece in HOSTILE:
        began = time.process_time()
        mask("a@b.com/ 1234567 a/" + piece * (60_000 // len(piece)))
        mask(piece * (60_000 // len(piece)) + " 1234567 a@b.com/")
        assert time.process_time() - began < 1.5, piece
