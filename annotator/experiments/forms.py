from typing import Any

from django import forms
from django.http import QueryDict

from annotator.experiments.services import Plan
from annotator.releases.models import Release
from modelserver.experiments.systems import OPTIONS, SYSTEMS, TRANSFERS, Settings

# A model's name or a file's path is for the operator alone to give.
OFFERED = [name for name, about in OPTIONS.items() if about["kind"] is not str]


def _titles(task: str) -> dict[str, str]:
    return {name: system.title for name, system in SYSTEMS.items() if system.task == task}


class ExperimentForm(forms.Form):
    model = forms.ChoiceField(label="System", choices={"Taggers": _titles("tagging"), "Rankers": _titles("linking")})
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
        fields = []
        for option in OFFERED:
            defaults = {}
            for name, system in SYSTEMS.items():
                if option in system.uses:
                    defaults[name] = getattr(Settings(**system.defaults), option)
            fields.append((self[option], defaults))
        return fields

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
    help_text = about["help"][0].upper() + about["help"][1:] + "."
    label = name.capitalize().replace("_", " ").replace("Mtl", "MTL")
    shared: dict[str, Any] = {"required": False, "help_text": help_text, "label": label}
    if about["kind"] is bool:
        return forms.BooleanField(**shared)
    number = forms.IntegerField if about["kind"] is int else forms.FloatField
    return number(min_value=about["low"], max_value=about["high"], **shared)
