from typing import Any

from django import forms

from annotator.projects.models import Project

STATES = {
    "label": "Waiting for labels",
    "review": "In review",
    "decided": "Decided",
    "reviewed": "Decided by review",
    "empty": "Decided, with no mention",
    "linking": "With a mention being linked",
    "unresolvable": "With an unresolvable mention",
    "outdated": "Labelled under earlier guidelines",
}
# The stages to which the posts that a search finds can be sent again.
RESEND_CHOICES = {
    "review": "the posts, to a meta-annotator’s review",
    "label": "the posts, to a new round of labelling",
    "link2": "their matching mentions, to a meta-annotator (phase 2)",
    "link1": "their matching mentions, to a new round of linking",
}
MAX_ID = 2**63 - 1


def type_choices(project: Project) -> list[tuple[str, str]]:
    return [(code, mention_type.name) for code, mention_type in project.types_by_code.items()]


class EventFilter(forms.Form):
    event = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data, label_suffix="")
        self.project = project
        self.set_choices("event", "All events", project.events.values_list("pk", "name"))

    def set_choices(self, name: str, blank: str, choices: Any) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", blank), *choices]


class MapFilter(EventFilter):
    type = forms.ChoiceField(required=False)
    since = forms.DateField(label="Posted from", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="Posted until", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(project, data)
        self.set_choices("type", "All types", type_choices(project))


class PostFilter(MapFilter):
    q = forms.CharField(
        label="Words or id", required=False, max_length=300, widget=forms.SearchInput({"dir": "auto", "size": 28})
    )
    state = forms.ChoiceField(required=False, choices={"": "Any state", **STATES})
    by = forms.TypedChoiceField(label="Labelled by", required=False, coerce=int, empty_value=None)
    # The other dashboards link here with these.
    name = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)
    toponym = forms.CharField(required=False, max_length=2000, widget=forms.HiddenInput)
    marked = forms.ChoiceField(required=False, widget=forms.HiddenInput)
    # `marked` and `other` are the two types of a cell in the confusion matrix.
    other = forms.ChoiceField(required=False, widget=forms.HiddenInput)
    after = forms.IntegerField(required=False, min_value=0, max_value=MAX_ID, widget=forms.HiddenInput)

    field_order = ["q", "state", "event", "type", "by"]

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(project, data)
        self.set_choices("by", "Anyone", project.members.values_list("pk", "name"))
        for name in ("marked", "other"):
            self.set_choices(name, "", type_choices(project))


class PilotForm(forms.Form):
    posts = forms.IntegerField(label="Posts in the round", initial=10, min_value=1, max_value=50)
