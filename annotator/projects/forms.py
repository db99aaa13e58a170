from typing import Any

import regex
from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import get_language_info

from annotator.projects.countries import country_codes
from annotator.projects.models import Event, MentionType, Project
from annotator.projects.typesets import check_distinct, make_types, type_set
from modelserver.gazetteer.toponyms import LEVELS


class CountriesField(forms.CharField):
    def __init__(self, help_text: str) -> None:
        example = forms.TextInput({"placeholder": "Lebanon, MZ"})
        super().__init__(required=False, widget=example, help_text=f"Names or ISO codes, with commas. {help_text}")

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        try:
            return country_codes(regex.findall(r"[^,;\s][^,;]*", super().clean(value)))
        except ValidationError as error:
            raise ValidationError(error.messages) from None


class AreaField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[float] | None:
        if not (text := super().clean(value)):
            return None
        try:
            west, south, east, north = map(float, text.split(","))
        except ValueError:
            raise ValidationError("Give four numbers: west, south, east, north.") from None
        if not (abs(west) <= 180 and abs(east) <= 180 and -90 <= south < north <= 90):
            raise ValidationError("West and east lie within ±180, and south lies below north, within ±90.")
        return [west, south, east, north]


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "annotators", "disputes", "control_share", "small_team", "order", "lease_minutes"]


class TranslationFields(forms.Form):
    """Adds a box for the guidelines in each other language that the pages have."""

    def __init__(self, *args: Any, translations: dict[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.before = translations
        for language in _other_languages():
            self.fields[f"text_{language}"] = forms.CharField(
                label=f"Guidelines in {get_language_info(language)['name']}",
                initial=translations.get(language, ""),
                required=False,
                widget=forms.Textarea({"rows": 8, "dir": "auto", "lang": language}),
                help_text="For those who read the pages in this language. Leave it empty to give them the text above.",
            )

    def translations(self) -> dict[str, str]:
        translations = dict(self.before)
        for language in _other_languages():
            if f"text_{language}" in self.data:
                translations[language] = self.cleaned_data[f"text_{language}"]
        return translations


def _other_languages() -> list[str]:
    return [language for language, _name in settings.LANGUAGES if language != settings.LANGUAGE_CODE]


def _codes_for(names: list[str]) -> list[str]:
    """A type's code is its name's Latin words. Where that is empty or not unique, it is T and the type's number."""
    spelled = ["_".join(regex.findall("[A-Za-z]+", name))[:20].upper() for name in names]
    codes = []
    for number, code in enumerate(spelled, 1):
        codes.append(code if code and spelled.count(code) == 1 else f"T{number}")
    return codes


class NewProjectForm(TranslationFields, forms.ModelForm):
    TYPE_SETS = [
        ("crisis", "Crisis: 6 broad types, from country to landmark"),
        ("idrisi", "IDRISI: 13 fine types, from continent to street"),
        ("own", "My own"),
    ]
    type_set = forms.ChoiceField(choices=TYPE_SETS, initial="crisis", widget=forms.RadioSelect)
    own_types = forms.CharField(
        label="My own types",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "Shelter, Road, Village"}),
        help_text="Only with “My own”: their names, with commas. Definitions, keys and colours can be set afterwards.",
    )
    guidelines = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 10, "dir": "auto"}), help_text="Markdown."
    )
    take_part = forms.BooleanField(label="I will label, review and link too", initial=True, required=False)
    field_order = ["name", "slug", "type_set", "own_types", "guidelines"]

    class Meta:
        model = Project
        fields = ["name", "slug", "annotators", "disputes", "control_share", "small_team"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order_fields([*self.field_order, *(f"text_{language}" for language in _other_languages())])

    def clean_own_types(self) -> list[MentionType]:
        chosen = self.cleaned_data.get("type_set", "crisis")
        names = [name.strip() for name in regex.findall(r"[^,،\s][^,،\n]*", self.cleaned_data["own_types"])]
        if (chosen == "own") != bool(names):
            raise ValidationError("Name your types here and choose “My own”, or do neither.")
        if not names:
            return type_set(chosen)
        codes = _codes_for(names)
        try:
            return make_types([{"code": code, "name": name} for code, name in zip(codes, names, strict=True)])
        except ValidationError as error:
            raise ValidationError(error.messages) from None


class EventForm(forms.ModelForm):
    countries = CountriesField("Their places are offered first, and members who know them get the event’s work.")
    bbox = AreaField(
        label="Map area",
        required=False,
        help_text="West, south, east, north. Or frame it on the map, and press the button.",
    )
    url = forms.URLField(
        label="Reading link", required=False, assume_scheme="https", help_text="Background that annotators can open."
    )

    class Meta:
        model = Event
        fields = ["name", "countries", "bbox", "url"]

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if self.instance.project.events.exclude(pk=self.instance.pk).filter(name=name).exists():
            raise ValidationError("The project has an event of this name.")
        return name


class TypeForm(forms.ModelForm):
    levels = forms.MultipleChoiceField(
        label="Gazetteer levels",
        choices=[(level, level) for level in LEVELS],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The kinds of place that it stands for. Suggestions and link candidates follow these.",
    )

    class Meta:
        model = MentionType
        fields = ["code", "name", "definition", "key", "colour", "levels"]
        widgets = {"definition": forms.Textarea({"rows": 2, "dir": "auto"}), "colour": forms.ColorInput}
        help_texts = {"code": "Used in the API and in BIO tags. It cannot be changed later."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["code"].disabled = bool(self.instance.pk)

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            try:
                others = self.instance.project.types.exclude(pk=self.instance.pk)
                check_distinct([*others, MentionType(**self.cleaned_data)])
            except ValidationError as error:
                raise ValidationError(error.messages) from None


class GuidelinesForm(TranslationFields):
    text = forms.CharField(
        label="Guidelines",
        required=False,
        widget=forms.Textarea({"rows": 16, "dir": "auto"}),
        help_text="Markdown. Saving makes a new version, and everyone is shown what changed.",
    )
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        shown = self.cleaned_data.get("version")
        if shown is not None and shown != self.initial["version"]:
            # Saving once more then replaces that version knowingly.
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["version"] = self.initial["version"]
            raise ValidationError("A newer version, shown above, was saved while you wrote. Save again to replace it.")
