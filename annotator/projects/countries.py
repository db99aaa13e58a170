from collections.abc import Iterable
from functools import cache

from babel import Locale
from django.core.exceptions import ValidationError

# CLDR also lists these unions and test codes as territories.
_NOT_COUNTRIES = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}


@cache
def country_names() -> dict[str, str]:
    territories = Locale("en").territories.items()
    return {code: name for code, name in territories if code.isalpha() and code not in _NOT_COUNTRIES}


def country_codes(given: Iterable[str]) -> list[str]:
    """ISO 3166 codes for countries given by code or English name."""
    known = {word.casefold(): code for code, name in country_names().items() for word in (code, name)}
    try:
        return sorted({known[word.strip().casefold()] for word in given})
    except KeyError as error:
        message = f"{error.args[0]!r} is not a country. Give two-letter ISO codes, such as GB or LB."
        raise ValidationError({"countries": message}) from None
