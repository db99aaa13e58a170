from typing import Any

from rest_framework import serializers

from annotator.jobs.views import JobSerializer
from annotator.posts.options import CHOICES

MAX_POSTS = 1000


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=200, help_text=help_text)


def _list(help_text: str, most: int = 1000) -> serializers.ListField:
    child = serializers.CharField(max_length=300)
    return serializers.ListField(child=child, required=False, max_length=most, help_text=help_text)


class _Names(serializers.JSONField):
    """An object of strings; in a multipart form, as JSON."""

    def to_internal_value(self, data: Any) -> dict[str, str]:
        names = super().to_internal_value(data)
        if not isinstance(names, dict) or not all(
            isinstance(v, str) and (k + v).isprintable() for k, v in names.items()
        ):
            raise serializers.ValidationError('Give an object of names, such as {"LOC": "oth"}.')
        return names


class OptionsSerializer(serializers.Serializer):
    event = _text("Default: the post's own `event`, or else the file's name.")
    countries = _list("The event's, as ISO codes.")
    labels = serializers.ChoiceField(CHOICES["labels"], required=False, help_text="What the posts' own labels become.")
    annotator = _text("Who made the labels that name nobody.")
    types = _Names(required=False, help_text='From the file\'s type names to ours, or to "" to leave one out.')
    encoding = _text("Such as windows-1256.")
    columns = _Names(required=False, help_text="From `text`, `id`, `date` or `event` to the name of its column.")
    dates = serializers.ChoiceField(CHOICES["dates"][1:], required=False, help_text="How to read 01/02/2024.")
    copies = serializers.ChoiceField(CHOICES["copies"], required=False, help_text="How many copies people are given.")
    restore = serializers.BooleanField(required=False, help_text="Also take posts that an admin deleted.")
    keywords = _list("Take only posts with one of these.")
    languages = _list("Take only posts in one of these.")
    since = _text("Take only posts from this day on, such as 2020-08-04.")
    until = _text("Take only posts up to and on this day.")
    sample = serializers.IntegerField(required=False, min_value=1, max_value=10**9, help_text="Take only this many.")
    sample_by = serializers.ChoiceField(CHOICES["sample_by"], required=False)


class PostsSerializer(OptionsSerializer):
    posts = serializers.ListField(
        min_length=1, max_length=MAX_POSTS, help_text='Each as a line of JSONL would be: `{"id", "text", …}`.'
    )


class FilesSerializer(OptionsSerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)


class NoteSerializer(serializers.Serializer):
    file = serializers.CharField()
    line = serializers.IntegerField()
    reason = serializers.CharField()


class ReportSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    job = JobSerializer(allow_null=True, help_text="The report is whole once its `state` is `done`.")
    added = serializers.IntegerField()
    duplicates = serializers.IntegerField(help_text="Rows whose id the project already had.")
    copies = serializers.IntegerField(help_text="New posts that are not put before people.")
    suggestions = serializers.IntegerField()
    decisions = serializers.IntegerField()
    annotations = serializers.IntegerField()
    links = serializers.IntegerField()
    unseen = serializers.IntegerField(help_text="Empty doccano rows, which are not counted as answers.")
    rejected = NoteSerializer(many=True)
    conflicts = NoteSerializer(many=True)
    repaired = NoteSerializer(many=True)
    skipped = serializers.DictField(child=serializers.IntegerField(), help_text="How many rows, for each reason.")
    unknown_types = serializers.DictField(child=serializers.IntegerField(), help_text="To be mapped with `types`.")


class UndoSerializer(serializers.Serializer):
    force = serializers.BooleanField(default=False, help_text="Also delete posts that people have worked on.")


class DeletionSerializer(serializers.Serializer):
    ids = _list("The posts' own ids.", MAX_POSTS)
    handle = _text("Every post that names or retweets this account.")


class DeletedSerializer(serializers.Serializer):
    deleted = serializers.IntegerField()
    releases = serializers.ListField(child=serializers.CharField(), help_text="The versions that hold any of them.")
