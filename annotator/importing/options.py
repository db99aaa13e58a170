"""What an admin can choose about an import, by page, command or API."""

import unicodedata
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

import webencodings
from django.core.exceptions import ValidationError

from annotator.projects.countries import country_codes
from annotator.projects.models import Event, Project

CHOICES = {
    "labels": ("suggest", "gold", "annotations", "ignore"),
    "copies": ("one", "all"),
    "dates": ("", "dmy", "mdy"),
    "offsets": ("", "utf-16", "code-points", "graphemes"),
    "sample_by": ("random", "types"),
}
COLUMNS = ("id", "text", "date", "event", "labels")


@lru_cache(1000)
def type_key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


@dataclass(frozen=True)
class Options:
    event: str = ""
    countries: list[str] = field(default_factory=list)
    labels: str = "suggest"
    # Who made the labels that name nobody.
    annotator: str = ""
    # From the file's name for a type to ours, or to "" to leave that type out.
    types: dict[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    # From one of COLUMNS to the name of the file's column, or to "" for none.
    columns: dict[str, str] = field(default_factory=dict)
    dates: str = ""
    # What the labels' offsets count. Empty means whatever is usual in their format.
    offsets: str = ""
    copies: str = "one"
    restore: bool = False
    keywords: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    since: str = ""
    until: str = ""
    sample: int | None = None
    sample_by: str = "random"

    def check(self, project: Project) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValidationError({name: f"Choose one of {', '.join(filter(None, choices))}."})
        if self.event:
            Event(name=self.event).clean_fields(exclude=["project"])
        country_codes(self.countries)
        self.type_codes(project)
        if not self.encoding.isascii() or not webencodings.lookup(self.encoding):
            raise ValidationError({"encoding": f"{self.encoding!r} is not known. Try utf-8, windows-1256 or utf-16."})
        if self.columns.keys() - set(COLUMNS):
            raise ValidationError({"columns": f"A column can be named for {', '.join(COLUMNS)}."})
        if self.sample is not None and self.sample < 1:
            raise ValidationError({"sample": "Give a number of posts, at least 1."})
        self.day("since")
        self.day("until")

    def day(self, name: str) -> date | None:
        value = getattr(self, name)
        if not value:
            return None
        try:
            return date.fromisoformat(value)
        except ValueError:
            raise ValidationError({name: "Give a date such as 2020-08-04."}) from None

    def type_codes(self, project: Project) -> dict[str, str]:
        """From every way in which a file may name a type, through `type_key`, to its code."""
        project_codes = {}
        for code, mention_type in project.types_by_code.items():
            project_codes[type_key(code)] = code
            project_codes[type_key(mention_type.name)] = code

        codes = dict(project_codes)
        for file_type, project_type in self.types.items():
            key = type_key(project_type)
            if key and key not in project_codes:
                known = ", ".join(project.types_by_code)
                raise ValidationError({"types": f"{project_type!r} is not one of this project's types: {known}."})
            codes[type_key(file_type)] = project_codes[key] if key else ""
        return codes
