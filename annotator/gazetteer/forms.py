from typing import Any

from django import forms

from annotator.gazetteer.loaded_files import kind_of


class UploadForm(forms.Form):
    file = forms.FileField(
        label="GeoNames dump or OpenStreetMap extract",
        max_length=255,
        widget=forms.FileInput({"accept": ".pbf,.zip,.txt,.tsv"}),
        help_text="A file with the name of an earlier one takes its place.",
    )

    def clean_file(self) -> Any:
        kind_of(self.cleaned_data["file"].name)
        return self.cleaned_data["file"]


class PublicNominatimForm(forms.Form):
    contact = forms.EmailField(
        label="Contact address",
        max_length=254,
        help_text="Sent with every request, so that the server’s operators can reach you.",
    )
    accepted = forms.BooleanField(label="I have read the usage policy, and our team will keep to it")
