from django import forms
from django.conf import settings

from annotator.projects.authority import account_named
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

    def clean_username(self) -> str:
        name = User.normalize_username(self.cleaned_data["username"])
        User._meta.get_field("username").run_validators(name)
        holder = account_named(name)
        if holder and self.instance.project.members.filter(user=holder, removed=False).exists():
            raise forms.ValidationError(
                f"“{holder}” is a member already. For someone else, choose another name. "
                "To change their roles or give them a new link, use the table above."
            )
        return name
