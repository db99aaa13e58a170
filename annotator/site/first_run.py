from django.db import transaction

from annotator.projects.models import User
from annotator.projects.tokens import new_sign_in_path


@transaction.atomic
def set_up(demo: bool) -> dict[str, str]:
    """Make the operator's account on the first run. Returns sign-in paths, by whom they are for, until it is used."""
    operator = User.objects.filter(is_superuser=True).order_by("pk").first()
    if operator is None:
        operator = User.objects.create_superuser("operator")
    return {} if operator.last_login else {"the operator": new_sign_in_path(operator)}
