"""Sign-in links and API tokens. Only their digests are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotator.projects.account_models import ApiToken, SignInLink
from annotator.projects.authority import may_act_for
from annotator.projects.models import User

LINK_LIFE = timedelta(days=7)
# `serve` leaves its address here, so that links printed by other commands lead to it.
LAST_ADDRESS = settings.HOME / "address"


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def site_url() -> str:
    return settings.SITE_URL or (LAST_ADDRESS.read_text() if LAST_ADDRESS.exists() else "http://127.0.0.1:8000")


@transaction.atomic
def new_sign_in_path(user: User, made_by: User | None = None) -> str:
    """The account's older links stop working. Only a command may leave out who makes the link."""
    void_links(user)
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.create(user=user, made_by=made_by, digest=digest(secret), expires_at=timezone.now() + LINK_LIFE)
    return f"/sign-in/{secret}/"  # `reverse` would load every view, which takes a third of a command's time.


def void_links(user: User) -> None:
    SignInLink.objects.filter(user=user).delete()


def working_link(secret: str) -> SignInLink | None:
    """A link carries no more than its maker may give now."""
    links = SignInLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user", "made_by").first()
    if link and link.made_by and not may_act_for(link.made_by, link.user):
        return None
    return link


def use_sign_in_link(secret: str) -> User | None:
    link = working_link(secret)
    # Of two people who race for one link, only the one whose delete counts gets in.
    if link is None or not link.delete()[0]:
        return None
    void_links(link.user)
    return link.user


def new_token(user: User) -> str:
    secret = secrets.token_hex(24)
    ApiToken.objects.create(user=user, digest=digest(secret), hint=secret[:6])
    return secret
