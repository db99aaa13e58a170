import pytest
from django.core.exceptions import ValidationError

from annotator.projects.countries import country_codes

USUAL = {
    "USA": "US", "U.S.A.": "US", "UK": "GB", "Great Britain": "GB", "Turkey": "TR", "turkiye": "TR", "Palestine": "PS",
    "Myanmar": "MM", "Burma": "MM", "Ivory Coast": "CI", "Cote d'Ivoire": "CI", "the Netherlands": "NL", "DRC": "CD",
    "Czech Republic": "CZ", "UAE": "AE", "Hong Kong": "HK", "Bosnia and Herzegovina": "BA", "لبنان": "LB", "LBN": "LB",
}  # fmt: skip


def test_a_country_is_found_by_any_usual_name():
    assert {name: country_codes([name])[0] for name in USUAL} == USUAL


@pytest.mark.parametrize(("name", "reason"), [("Congo", "CD, CG"), ("Atlantis", "not a country"), ("", "not a")])
def test_an_unknown_or_ambiguous_name_is_refused(name, reason):
    with pytest.raises(ValidationError, match=reason):
        country_codes([name])
