import gettext
import re

import pytest
from babel.messages.pofile import read_po
from django.conf import settings

FOLDER = settings.PACKAGE / "locale" / "ar" / "LC_MESSAGES"
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?s")


@pytest.mark.parametrize("domain", ["django", "djangojs"])
def test_every_message_is_translated_with_its_placeholders_and_compiled(domain):
    with (FOLDER / f"{domain}.po").open("rb") as source, (FOLDER / f"{domain}.mo").open("rb") as binary:
        messages, compiled = [message for message in read_po(source) if message.id], gettext.GNUTranslations(binary)
    assert messages
    for message in messages:
        assert compiled.gettext(message.id) == message.string != ""
        assert sorted(PLACEHOLDER.findall(message.string)) == sorted(PLACEHOLDER.findall(message.id))


def test_an_arabic_browser_gets_the_page_and_the_built_in_types_in_arabic(team):
    team.project.types.filter(code="sta").update(name="Wilaya")
    page = team.person().client.get("/p/flood/label/", headers={"Accept-Language": "ar"}).text
    assert '<html lang="ar" dir="rtl">' in page
    assert all(words in page for words in ("حدّد الأماكن", "مبنى/مَعلم", "Wilaya", "اسم مكان"))
