from django.core.files.storage import default_storage
from django.db import models

from annotator.projects.models import Member, Project


class Place(models.Model):
    """A toponym that the project keeps itself: a pin, or one that a link uses."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="places")
    toponym_id = models.CharField(max_length=100)
    toponym = models.JSONField()  # for a pin that was replaced, the OSM object in its place
    original = models.JSONField(null=True)  # the pin that was replaced, so that it can be put back
    lat = models.FloatField()
    lon = models.FloatField()
    # A pin is its maker's alone until a link uses it, or the other annotator would see their answer.
    shared = models.BooleanField(default=True)
    maker = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "toponym_id"], name="one_place_an_id")]
        indexes = [models.Index(fields=["project", "lat"])]


class PlaceName(models.Model):
    """One form that a place is filed under, with the key and the `NameKind` of the name that it is from."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    place = models.ForeignKey(Place, models.CASCADE, related_name="names")
    form = models.CharField(max_length=200)
    key = models.CharField(max_length=200)
    kind = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "form", "key", "place"], name="one_name_a_place")]


class LoadedFile(models.Model):
    """A GeoNames dump or an OSM extract, as an index file in storage."""

    class Kind(models.TextChoices):
        GEONAMES = "geonames", "GeoNames"
        OSM = "osm", "OpenStreetMap"

    project = models.ForeignKey(Project, models.CASCADE, related_name="gazetteers")
    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=10, choices=Kind)
    stored = models.CharField(max_length=300)
    counts = models.JSONField()  # places by level
    created_at = models.DateTimeField(auto_now_add=True)
    removed = models.BooleanField(default=False)  # from searches; the file is kept, so that it can be put back

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_gazetteer_a_name")]

    @property
    def is_stored(self) -> bool:
        return default_storage.exists(self.stored)

    @property
    def places(self) -> int:
        return sum(self.counts.values())


class PublicNominatim(models.Model):
    """An admin's choice to use the public server."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    contact = models.EmailField()


class NominatimTurn(models.Model):
    """When any process may next ask a server."""

    server = models.CharField(max_length=500, primary_key=True)
    free_at = models.DateTimeField()


class NominatimReply(models.Model):
    digest = models.CharField(max_length=64, primary_key=True)  # of the server, path and parameters
    records = models.JSONField()
    at = models.DateTimeField(db_index=True)


class NominatimPlace(models.Model):
    """A result that Nominatim has given in a project.

    It is only ever read by id. If it were searched, annotators would see what others had looked for.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    toponym_id = models.CharField(max_length=100)
    toponym = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "toponym_id"], name="one_record_an_id")]
