"""Who sent an API request."""

from django.db.models import QuerySet
from rest_framework import authentication, exceptions

from annotator.prepared import prepared
from annotator.projects.models import User
from annotator.projects.tokens import digest


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        for user in _holder(token=digest(key)):
            return user, None
        raise exceptions.AuthenticationFailed("This token is unknown or was revoked.")


@prepared
def _holder(*, token: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=token, is_active=True)
