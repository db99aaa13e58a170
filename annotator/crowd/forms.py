from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from annotator.crowd.making_checks import SOURCES
from annotator.crowd.models import STAGES, WORD, Check, Rule, Study
from annotator.projects.forms import CountriesField


class StudyForm(forms.ModelForm):
    languages = forms.MultipleChoiceField(
        choices=settings.LANGUAGES,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Of the posts that workers get. None ticked means all.",
    )
    countries = CountriesField("Workers get only events in these. Empty means all.")

    class Meta:
        model = Study
        fields = ["name", "stage", "items", "places", "languages", "countries", "questions", "pass_mark"]
        fields += [*Study.CODES, "consent"]
        widgets = {"consent": forms.Textarea({"rows": 4, "dir": "auto"})}


class RuleForm(forms.ModelForm):
    class Meta:
        model = Rule
        fields = ["share", "bar", "allowance"]


class ChecksForm(forms.Form):
    stage = forms.ChoiceField(label="Work", choices=STAGES)
    sources = forms.MultipleChoiceField(
        label="Draw from items that were",
        choices=SOURCES.items(),
        initial=list(SOURCES),
        widget=forms.CheckboxSelectMultiple,
    )
    count = forms.IntegerField(label="Hidden checks", min_value=0, max_value=200, initial=40)
    practice = forms.IntegerField(
        label="Practice items",
        min_value=0,
        max_value=5,
        initial=5,
        help_text="Three are practised and two are worked examples. Their answers are shown, so they test nobody.",
    )


class CheckForm(forms.Form):
    item = forms.RegexField(r"\A(post|mention):[0-9]{1,18}\Z")
    practice = forms.BooleanField(required=False)
    note = forms.CharField(required=False, max_length=500)


class NoteForm(forms.ModelForm):
    class Meta:
        model = Check
        fields = ["note"]


class ConsentForm(forms.Form):
    participant = forms.CharField(
        label=_("Your ID on the platform that sent you here"),
        help_text=_("The researcher needs it to pay you."),
        max_length=100,
        validators=[WORD],
        widget=forms.TextInput({"dir": "ltr", "autocapitalize": "none", "autocomplete": "off"}),
    )
    consent = forms.BooleanField(label=_("I am 18 or older, have read this notice, and agree to take part"))
