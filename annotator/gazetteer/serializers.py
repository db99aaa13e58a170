import math
from typing import Any

from rest_framework import serializers

from modelserver.gazetteer.toponyms import LEVELS


class ToponymSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="Such as osm:R2688911, geonames:4699066 or pin:12.")
    name = serializers.CharField()
    level = serializers.ChoiceField(LEVELS)
    lat = serializers.FloatField()
    lon = serializers.FloatField()
    country_code = serializers.CharField(allow_blank=True)
    address = serializers.DictField(child=serializers.CharField())
    kind = serializers.CharField(required=False, max_length=100, help_text="Of a point of interest, such as hospital.")
    population = serializers.IntegerField(required=False)
    bbox = serializers.ListField(child=serializers.FloatField(), required=False, help_text="West, south, east, north.")
    names = serializers.ListField(child=serializers.CharField(), required=False, help_text="A few other names.")
    ids = serializers.ListField(child=serializers.CharField(), required=False, help_text="Its other ids.")


class ResultsSerializer(serializers.Serializer):
    results = ToponymSerializer(many=True, source="toponyms")
    notices = serializers.ListField(child=serializers.CharField(), help_text="Why a source gave nothing.")


class QuerySerializer(serializers.Serializer):
    q = serializers.CharField(max_length=500, allow_blank=True, help_text="A name, or a link to an OSM object.")
    event = serializers.CharField(required=False, help_text="Its countries and area count in a place's favour.")
    online = serializers.BooleanField(default=False, help_text="Ask Nominatim too. Only when a person asks for it.")


class PointSerializer(serializers.Serializer):
    lat = serializers.FloatField(min_value=-90, max_value=90)
    lon = serializers.FloatField(min_value=-180, max_value=180)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        # NaN passes the fields' own bounds, since every comparison with it is false.
        not_numbers = [name for name in ("lat", "lon") if math.isnan(given[name])]
        if not_numbers:
            raise serializers.ValidationError(dict.fromkeys(not_numbers, "A valid number is required."))
        return given


class PinSerializer(PointSerializer):
    name = serializers.CharField(max_length=200)
    level = serializers.ChoiceField(LEVELS, default="poi")
