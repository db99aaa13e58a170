"""Sign-in links and API tokens. Only their digests are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from annotator.projects.account_models import ApiToken, SignInLink
from annotator.projects.models import User

LINK_LIFE = timedelta(days=7)
# `serve` leaves its address here, so that links printed by other commands lead to it.
LAST_ADDRESS = settings.HOME / "address"


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def site_url() -> str:
    return settings.SITE_URL or (LAST_ADDRESS.read_text() if LAST_ADDRESS.exists() else "http://127.0.0.1:8000")


def new_sign_in_path(user: User) -> str:
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.create(user=user, digest=digest(secret), expires_at=timezone.now() + LINK_LIFE)
    return f"/sign-in/{secret}/"  # `reverse` would load every view, which takes a third of a command's time.


def use_sign_in_link(secret: str) -> User | None:
    links = SignInLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user").first()
    # Of two people who race for one link, only the one whose delete counts gets in.
    return link.user if link and link.delete()[0] else None


def new_token(user: User) -> str:
    secret = secrets.token_hex(24)
    ApiToken.objects.create(user=user, digest=digest(secret), hint=secret[:6])
    return secret
