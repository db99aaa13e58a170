from rest_framework import serializers

from modelserver.places import LEVELS


class ToponymSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="Such as osm:R2688911, geonames:4699066 or pin:12.")
    name = serializers.CharField()
    level = serializers.ChoiceField(LEVELS)
    lat = serializers.FloatField()
    lon = serializers.FloatField()
    country_code = serializers.CharField(allow_blank=True)
    address = serializers.DictField(child=serializers.CharField())
    population = serializers.IntegerField(required=False)
    bbox = serializers.ListField(child=serializers.FloatField(), required=False, help_text="West, south, east, north.")
