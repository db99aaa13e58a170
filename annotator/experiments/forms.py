from typing import Any

from django import forms
from django.http import QueryDict

from annotator.experiments.services import Plan
from annotator.releases.models import Release
from modelserver.experiments.systems import OPTIONS, SYSTEMS, TRANSFERS, Settings

_TASKS = {"Taggers": "tagging", "Rankers": "linking"}
# A model's name or a file's path is for the operator alone to give.
OFFERED = [name for name, about in OPTIONS.items() if about["kind"] is not str]


class ExperimentForm(forms.Form):
    model = forms.ChoiceField(
        label="System",
        choices={
            group: {n: it.title for n, it in SYSTEMS.items() if it.task == task} for group, task in _TASKS.items()
        },
    )
    language = forms.ChoiceField(required=False, choices={"": "Every language", "en": "English", "ar": "Arabic"})
    events = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="Choose none to use them all."
    )
    transfer = forms.ChoiceField(
        required=False,
        choices={"": "None"} | {mode: name.capitalize() for mode, name in TRANSFERS.items()},
        help_text="Train on a source first. Then apply that model, go on from its encoder, or go on from all of it.",
    )
    source = forms.ModelChoiceField(Release.objects.none(), required=False, empty_label="This release")
    source_events = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)

    def __init__(self, release: Release, data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        fields: dict[str, Any] = self.fields
        fields["source"].queryset = release.project.releases.exclude(pk=release.pk).only("version", "project")
        for name in ("events", "source_events"):
            fields[name].choices = [(event["name"], event["name"]) for event in release.about["events"]]
        self.fields |= {name: _field(name) for name in OFFERED}

    def settings(self) -> list[tuple[forms.BoundField, dict[str, Any]]]:
        """Each with its default in the systems that use it."""
        defaults = {key: (it.uses, Settings(**it.defaults)) for key, it in SYSTEMS.items()}
        return [
            (self[name], {key: getattr(usual, name) for key, (uses, usual) in defaults.items() if name in uses})
            for name in OFFERED
        ]

    def clean(self) -> None:
        if not self.errors:
            self.plan().check(bool(self.cleaned_data["source"]))

    def plan(self) -> Plan:
        given = self.cleaned_data
        settings = {name: given[name] for name in OFFERED if given[name] is not None and given[name] is not False}
        return Plan(
            given["model"], settings, given["events"], given["language"], given["transfer"], given["source_events"]
        )


def _field(name: str) -> forms.Field:
    about = OPTIONS[name]
    said = about["help"][0].upper() + about["help"][1:] + "."
    shared = {"required": False, "help_text": said, "label": name.capitalize().replace("_", " ").replace("Mtl", "MTL")}
    if about["kind"] is bool:
        return forms.BooleanField(**shared)
    number = forms.IntegerField if about["kind"] is int else forms.FloatField
    return number(min_value=about["low"], max_value=about["high"], **shared)
