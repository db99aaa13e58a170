"""Who sent an API request."""

from rest_framework import authentication, exceptions

from annotator.projects.models import User
from annotator.projects.tokens import digest


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            return User.objects.get(tokens__digest=digest(key), is_active=True), None
        except User.DoesNotExist:
            raise exceptions.AuthenticationFailed("This token is unknown or was revoked.") from None
