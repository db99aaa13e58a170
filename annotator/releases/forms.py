from typing import Any

from django import forms
from django.http import QueryDict

from annotator.projects.models import Project
from annotator.releases.models import Release
from annotator.releases.options import MAX_LENGTHS, SCHEMES, Options, read_shares


def _format_shares(shares: list[int]) -> str:
    return "/".join(map(str, shares))


class ReleaseForm(forms.Form):
    version = forms.CharField(max_length=50, help_text="Such as 1.0. A version can never be changed or used again.")
    split = forms.ChoiceField(choices=SCHEMES, initial=Options.split, widget=forms.RadioSelect)
    shares = forms.CharField(
        initial=_format_shares(Options().shares),
        help_text="Train, dev and test, in per cent. At random, a post keeps its split while these stay the same.",
    )
    dev_events = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    test_events = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The others go to train. Choose none, and the events are shared out by size.",
    )
    annotations = forms.BooleanField(required=False, label="Add each person’s own annotations, under pseudonyms")
    licence = forms.CharField(
        label="Licence of the annotations", initial=Options.licence, max_length=MAX_LENGTHS["licence"]
    )
    authors = forms.CharField(
        required=False, max_length=MAX_LENGTHS["authors"], help_text="For the citation, with “and” between names."
    )
    notes = forms.CharField(
        required=False,
        max_length=MAX_LENGTHS["notes"],
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="For the data card: where the posts came from, and whom to credit for imported labels.",
    )

    def __init__(self, project: Project, data: QueryDict | None, last: Release | None) -> None:
        initial = None
        if last:
            initial = last.options | {"shares": _format_shares(last.options["shares"])}
        super().__init__(data, initial=initial, label_suffix="")
        events = [(name, name) for name in project.events.values_list("name", flat=True)]
        for name in ("dev_events", "test_events"):
            self.fields[name].choices = events  # type: ignore[attr-defined]

    def clean_shares(self) -> list[int]:
        return read_shares(self.cleaned_data["shares"])

    def options(self) -> dict[str, Any]:
        options = dict(self.cleaned_data)
        del options["version"]
        # The events' boxes are hidden under another scheme, but may have been ticked before.
        if options["split"] != "event":
            del options["dev_events"]
            del options["test_events"]
        return options
