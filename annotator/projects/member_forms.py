from django import forms
from django.conf import settings

from annotator.projects.forms import CountriesField
from annotator.projects.models import Member, Role, User


class MemberForm(forms.ModelForm):
    roles = forms.MultipleChoiceField(choices=Role.choices, widget=forms.CheckboxSelectMultiple)
    countries = CountriesField("With none, they serve every event.")
    languages = forms.MultipleChoiceField(
        choices=settings.LANGUAGES, required=False, widget=forms.CheckboxSelectMultiple, help_text="With none, both."
    )

    class Meta:
        model = Member
        fields = ["roles", "countries", "languages"]


class InviteForm(MemberForm):
    username = forms.CharField(max_length=150, validators=[User.username_validator])
    field_order = ["username"]
