import re
from typing import Any

from django import forms

from annotator.importing.options import COLUMNS, Options
from annotator.importing.preview import Preview
from annotator.projects.forms import CountriesField
from annotator.projects.models import Project

LABELS = [
    ("suggest", "Suggestions, which annotators confirm or correct"),
    ("gold", "Decided mentions and links"),
    ("annotations", "One annotation for each annotator in the file"),
    ("ignore", "Nothing"),
]
ENCODINGS = [
    ("utf-8", "UTF-8, or as marked"),
    ("windows-1256", "Arabic (Windows-1256)"),
    ("windows-1252", "Western European (Windows-1252)"),
    ("iso-8859-6", "Arabic (ISO 8859-6)"),
    ("macintosh", "Western European (Mac)"),
    ("utf-16le", "UTF-16"),
]
DATES = [("", "As other dates show"), ("dmy", "1 February: day first"), ("mdy", "2 January: month first")]
OFFSETS = [
    ("", "As the file shows"),
    ("code-points", "Code points"),
    ("utf-16", "UTF-16 units"),
    ("graphemes", "Grapheme clusters"),
]
NONE = "\N{EN DASH}"  # as a choice: no column, or no type


def _choice(label: str, choices: list[tuple[str, str]], **more: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, required=False, **more)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class OptionsForm(forms.Form):
    """Its fields for columns and types depend on the files, and so come with `offer`."""

    event = forms.CharField(
        max_length=200,
        required=False,
        widget=forms.TextInput({"list": "events", "dir": "auto"}),
        help_text="One of the project’s, or a new name. If empty, as the table shows.",
    )
    countries = CountriesField("Their places are offered first when linking.")
    labels = _choice("The file’s labels become", LABELS, widget=forms.RadioSelect)
    encoding = _choice("Encoding", ENCODINGS)
    dates = _choice("01/02/2024 means", DATES)
    offsets = _choice("Offsets count", OFFSETS)
    keywords = forms.CharField(
        max_length=10_000,
        label="With one of these words",
        required=False,
        widget=forms.TextInput({"placeholder": "flood, سيول"}),
    )
    language = _choice("In the language", [("", "Any"), ("en", "English"), ("ar", "Arabic")])
    since = _day("From")
    until = _day("Up to and on")
    sample = forms.IntegerField(label="A random sample of", required=False, min_value=1, max_value=10**9)
    by_types = forms.BooleanField(
        label="Keep the mix of types, and take every neighborhood, street and point of interest", required=False
    )
    all_copies = forms.BooleanField(label="Put every copy and retweet of a text before people", required=False)
    restore = forms.BooleanField(label="Bring back posts that were deleted", required=False)

    def options(self) -> Options:
        """From the fields that are valid."""
        self.is_valid()
        given = self.cleaned_data
        return Options(
            **{
                name: given[name]
                for name in ("event", "countries", "labels", "encoding", "dates", "offsets", "sample", "restore")
                if given.get(name)
            },
            **{name: given[name].isoformat() for name in ("since", "until") if given.get(name)},
            types=self._chosen("type:"),
            columns=self._chosen("column:"),
            keywords=re.findall(r"[^,،\s][^,،]*(?<!\s)", given.get("keywords", "")),
            languages=[given["language"]] if given.get("language") else [],
            copies="all" if given.get("all_copies") else "one",
            sample_by="types" if given.get("by_types") else "random",
        )

    def _chosen(self, prefix: str) -> dict[str, str]:
        chosen = {name.removeprefix(prefix): value for name, value in self.data.items() if name.startswith(prefix)}
        return {
            name: "" if value == NONE else value for name, value in chosen.items() if value and "\0" not in name + value
        }

    def offer(self, found: Preview, project: Project) -> None:
        names = [(name, name) for name in found.columns]
        for role in COLUMNS:
            taken = found.roles.get(role)
            first = ("", f"{taken} (found)" if taken and not self.data.get(f"column:{role}") else "As found")
            self.fields[f"column:{role}"] = _choice(f"Column of the {role}", [first, *names, (NONE, "None")])
        kinds = [(code, kind.name) for code, kind in project.types_by_code.items()]
        for name in sorted({*found.unknown_types, *self._chosen("type:")})[:100]:
            self.fields[f"type:{name}"] = _choice(name, [("", "Choose…"), *kinds, (NONE, "Leave these out")])
        if len(found.events) == 1:
            self.fields["event"].widget.attrs["placeholder"] = next(iter(found.events))

    def groups(self) -> dict[str, list[forms.BoundField]]:
        columns = [f"column:{role}" for role in COLUMNS]
        return {
            "types": [field for field in self if field.name.startswith("type:")],
            "reading": [self[name] for name in (*columns, "encoding", "dates", "offsets")],
            "choosing": [self[name] for name in ("keywords", "language", "since", "until", "sample")],
            "switches": [self[name] for name in ("by_types", "all_copies", "restore")],
        }
