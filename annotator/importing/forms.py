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
# The choice that means no column, or no type.
NONE = "\N{EN DASH}"
MAX_TYPE_FIELDS = 100
# Keywords are separated by Latin or Arabic commas, and may hold spaces.
_KEYWORD = re.compile(r"[^,،\s][^,،]*(?<!\s)")


def _choice(label: str, choices: list[tuple[str, str]], **more: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, required=False, **more)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class OptionsForm(forms.Form):
    """Its fields for columns and types depend on the files, so `add_file_fields` adds them."""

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
        values = self.cleaned_data
        chosen = {}
        for name in ("event", "countries", "labels", "encoding", "dates", "offsets", "sample", "restore"):
            if values.get(name):
                chosen[name] = values[name]
        for name in ("since", "until"):
            if values.get(name):
                chosen[name] = values[name].isoformat()
        if values.get("language"):
            chosen["languages"] = [values["language"]]
        return Options(
            **chosen,
            types=self._choices_with_prefix("type:"),
            columns=self._choices_with_prefix("column:"),
            keywords=_KEYWORD.findall(values.get("keywords", "")),
            copies="all" if values.get("all_copies") else "one",
            sample_by="types" if values.get("by_types") else "random",
        )

    def _choices_with_prefix(self, prefix: str) -> dict[str, str]:
        choices = {}
        for name, value in self.data.items():
            if name.startswith(prefix) and value and "\0" not in name + value:
                choices[name.removeprefix(prefix)] = "" if value == NONE else value
        return choices

    def add_file_fields(self, preview: Preview, project: Project) -> None:
        columns = [(name, name) for name in preview.columns]
        for role in COLUMNS:
            field_name = f"column:{role}"
            default = "As found"
            if preview.roles.get(role) and not self.data.get(field_name):
                default = f"{preview.roles[role]} (found)"
            choices = [("", default), *columns, (NONE, "None")]
            self.fields[field_name] = _choice(f"Column of the {role}", choices)

        types = [(code, mention_type.name) for code, mention_type in project.types_by_code.items()]
        choices = [("", "Choose…"), *types, (NONE, "Leave these out")]
        to_map = {*preview.unknown_types, *self._choices_with_prefix("type:")}
        for name in sorted(to_map)[:MAX_TYPE_FIELDS]:
            self.fields[f"type:{name}"] = _choice(name, choices)

        if len(preview.events) == 1:
            [event] = preview.events
            self.fields["event"].widget.attrs["placeholder"] = event

    def groups(self) -> dict[str, list[forms.BoundField]]:
        columns = [f"column:{role}" for role in COLUMNS]
        return {
            "types": [field for field in self if field.name.startswith("type:")],
            "reading": [self[name] for name in (*columns, "encoding", "dates", "offsets")],
            "choosing": [self[name] for name in ("keywords", "language", "since", "until", "sample")],
            "switches": [self[name] for name in ("by_types", "all_copies", "restore")],
        }
