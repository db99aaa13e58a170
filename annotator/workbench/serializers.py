"""What the labelling, review and linking endpoints take and give, as far as they are alike."""

import math
from typing import Any

from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework import serializers

from annotator.projects.validation import BoundedList

MAX_SPANS = 5000
MAX_NUMBER = 2**31 - 1

REASON_HEADER = "No-Work-Reason"
AHEAD = OpenApiParameter("ahead", int, enum=[0, 1], description="1 leases the item after the current one.")
NEXT = OpenApiParameter("next", int, enum=[0, 1], description="1 also leases the next item, and gives it as `next`.")
NO_WORK = OpenApiResponse(description=f"No work. The `{REASON_HEADER}` header says why, percent-encoded.")
TOO_LATE = OpenApiResponse(
    description="Nothing was stored. The item has no free slot or has moved on, or, "
    'with `"code": "stale"`, your stored answer is not the `version` that you sent.'
)


class SpanSerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=-MAX_NUMBER, max_value=MAX_NUMBER)
    end = serializers.IntegerField(min_value=-MAX_NUMBER, max_value=MAX_NUMBER)
    type = serializers.CharField(max_length=100, help_text="A type's code.")


def span_list(**options: Any) -> BoundedList:
    return BoundedList(child=SpanSerializer(), max_length=MAX_SPANS, **options)


class PostSerializer(serializers.Serializer):
    external_id = serializers.CharField()
    text = serializers.CharField(help_text="With handles, e-mail addresses and phone numbers masked.")
    tokens = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    unbreakable = serializers.ListField(child=serializers.IntegerField(), help_text="Offsets inside one character.")
    lang = serializers.CharField()
    event = serializers.CharField()


class AnswerSerializer(serializers.Serializer):
    seconds = serializers.FloatField(required=False, min_value=0, help_text="How long the item was on screen.")
    version = serializers.IntegerField(
        required=False, min_value=0, help_text="The item's, as you got it. Without it, any stored answer is replaced."
    )
    guidelines = serializers.IntegerField(
        required=False, min_value=0, help_text="The version that the person had before them."
    )

    def validate_seconds(self, seconds: float) -> float:
        if not math.isfinite(seconds):
            raise serializers.ValidationError("A valid number is required.")
        return seconds


class SkipSerializer(serializers.Serializer):
    reason = serializers.CharField(required=False, allow_blank=True, max_length=500)


class VersionedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField(help_text="Of your answer: 0 before the first, and higher after each change.")
    guidelines = serializers.IntegerField(help_text="Their current version.")


class StoredSerializer(VersionedSerializer):
    next = serializers.DictField(
        required=False, allow_null=True, help_text="With `?next=1`: what `next/` would give, or null for no work."
    )


class OfferSerializer(VersionedSerializer):
    post = PostSerializer()
    aided = serializers.BooleanField(help_text="False where no model may help, as on a control post.")
    pilot = serializers.BooleanField(help_text="Whether the post is part of a pilot round.")
    state = serializers.CharField(help_text="`open`, `answered` or `skipped`.")
    can_change = serializers.BooleanField(help_text="Whether you can still give an answer, or change yours.")
    answer = serializers.DictField(allow_null=True, help_text="Your stored answer.")
