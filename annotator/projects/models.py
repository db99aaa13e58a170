from functools import cached_property

from django.contrib.auth.models import AbstractUser
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.utils.translation import gettext, override
from django.utils.translation import gettext_lazy as _

from annotator.projects import account_models  # noqa: F401  (Django finds an app's models through this module)


class User(AbstractUser):
    """`is_superuser` marks the installation's operator, who has no access to a project without being its member."""


class Role(models.TextChoices):
    ANNOTATOR = "annotator", _("Annotator")
    META = "meta", _("Meta-annotator")
    EXPERT = "expert", _("Expert")
    ADMIN = "admin", _("Admin")


class Project(models.Model):
    class Disputes(models.TextChoices):
        REVIEW = "review", "Send the post to a meta-annotator"
        DROP = "drop", "Drop the disputed spans"

    class Order(models.TextChoices):
        ACTIVE = "active", "Most informative first (active learning)"
        RANDOM = "random", "Random"
        OLDEST = "oldest", "Oldest first"

    slug = models.SlugField(unique=True, help_text="Names the project in addresses and commands.")
    name = models.CharField(max_length=200)
    annotators = models.PositiveSmallIntegerField(
        "annotators a post", default=3, validators=[MinValueValidator(1), MaxValueValidator(25)]
    )
    disputes = models.CharField("when spans have no majority", max_length=10, choices=Disputes, default="review")
    control_share = models.FloatField(
        default=0.1,
        validators=[MinValueValidator(0), MaxValueValidator(0.6)],
        help_text="Control posts get no suggestions and are never trained on. Half as many again are dev posts.",
    )
    small_team = models.BooleanField(
        default=False, help_text="One person may review a post they labelled, and judge a mention in several phases."
    )
    order = models.CharField("order of posts", max_length=10, choices=Order, default="active")
    lease_minutes = models.PositiveIntegerField(
        "minutes that an item is held for one person",
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(10_080)],
    )
    guidelines_version = models.PositiveIntegerField(default=0)
    # From the code of each type that was merged away to the code that it has now.
    merged_types = models.JSONField(default=dict, blank=True)
    # The open crowd studies, as {"name", "stage", "languages", "countries", "workers"}. Their items are not stranded.
    # `workers` is null while people can still join, and then the ids of the members who have not finished.
    recruiting = models.JSONField(default=list, blank=True)
    # Whether it has ever had a check question. Without one, giving out work need not look for any.
    has_checks = models.BooleanField(default=False)
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def types_by_code(self) -> dict[str, "MentionType"]:
        return {mention_type.code: mention_type for mention_type in self.types.all()}

    def current_guidelines(self) -> "Guidelines":
        return self.guidelines.get(version=self.guidelines_version)

    def active_team(self) -> models.QuerySet["Member"]:
        """The members who can be counted on for work, which leaves out crowd workers and imported annotators."""
        return self.members.filter(kind=Member.Kind.TEAM, removed=False, paused="")

    def current_type(self, code: str) -> str:
        """The code that a merged type has now. Any other code stays as it is."""
        return str(self.merged_types.get(code, code))


def lock_project(project: Project) -> Project:
    """Lock the project's row until the transaction ends, and return it as it is now.

    Whoever adds or deletes posts, or changes what the project has only one of, takes this lock before any post's.
    """
    return Project.objects.select_for_update(no_key=True).get(pk=project.pk)


class MentionType(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="types")
    code = models.CharField(
        max_length=20,
        validators=[RegexValidator(r"\A[A-Za-z][A-Za-z0-9_]*\Z", "Use a letter, then letters, digits or _.")],
    )
    name = models.CharField(max_length=80)
    definition = models.TextField(blank=True)
    key = models.CharField(
        max_length=1,
        blank=True,
        validators=[RegexValidator(r"\A[0-9qwerty]\Z", "Use a digit or one of q w e r t y; other keys are taken.")],
    )
    colour = models.CharField(max_length=7, validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Use #RRGGBB.")])
    levels = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "code"], name="one_type_a_code"),
            models.UniqueConstraint(fields=["project", "name"], name="one_type_a_name"),
        ]

    def __str__(self) -> str:
        return self.name


class Guidelines(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    # From a language to the text for those who read the pages in it. Everyone else gets `text`.
    translations = models.JSONField(default=dict)
    # The languages whose translation has not been changed since `text` last was.
    outdated = models.JSONField(default=list)
    # What was done to the types, where that is why this version was made.
    change = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_text_a_version")]

    def text_in(self, language: str | None) -> str:
        """A reader whose translation is out of date also gets the text that is in force."""
        translation = self.translations.get(language)
        if not translation:
            return self.text
        if language not in self.outdated or not self.text:
            return str(translation)
        with override(language):
            notice = gettext("The guidelines have changed since they were translated. This is their current text:")
        return f"{translation}\n\n---\n\n**{notice}**\n\n{self.text}"


class Event(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    name = models.CharField(max_length=200)
    countries = models.JSONField(default=list, blank=True)
    bbox = models.JSONField(null=True, blank=True)  # west, south, east, north
    url = models.URLField("reading link", max_length=1000, blank=True, validators=[URLValidator(["http", "https"])])

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_event_a_name")]

    def __str__(self) -> str:
        return self.name


class Member(models.Model):
    class Kind(models.TextChoices):
        TEAM = "team"
        CROWD = "crowd"
        IMPORTED = "imported"
        SIMULATED = "simulated"

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    # Imported and simulated annotators have no account, so nobody can sign in as them.
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="memberships")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.TEAM)
    roles = models.JSONField(default=list)
    countries = models.JSONField(default=list, blank=True)
    languages = models.JSONField(default=list, blank=True)
    # A removed member's answers stay. A paused one can still sign in, and is told this instead of being given work.
    removed = models.BooleanField(default=False)
    paused = models.CharField(max_length=300, blank=True)
    guidelines_seen = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return self.name

    def has_role(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    @property
    def oversees(self) -> bool:
        return self.has_role(Role.META, Role.ADMIN)

    def reads(self, lang: str) -> bool:
        return not self.languages or lang in self.languages

    def serves(self, event: Event) -> bool:
        return not self.countries or not event.countries or bool(set(self.countries) & set(event.countries))


class LogEntry(models.Model):
    """What an admin or meta-annotator did. It never holds a token or a post's text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="log")
    actor = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    action = models.TextField()
    at = models.DateTimeField(auto_now_add=True)
