from django.db import transaction

from annotator.projects.models import Project, User
from annotator.projects.tokens import new_sign_in_path
from annotator.site.demo import GUEST, SLUG, create_demo


@transaction.atomic
def set_up(demo: bool) -> dict[str, str]:
    """On the first run, make the operator's account and the demo.

    Returns sign-in paths by whom they are for, until the operator has signed in.
    """
    operator = User.objects.filter(is_superuser=True).order_by("pk").first()
    if operator is None:
        operator = User.objects.create_superuser(_free_operator_name())
        if demo and not Project.objects.filter(slug=SLUG).exists():
            create_demo(operator)
    if operator.last_login:
        return {}
    people = {"the operator": operator, "a plain annotator in the demo": User.objects.filter(username=GUEST).first()}
    return {who: new_sign_in_path(user) for who, user in people.items() if user}


def _free_operator_name() -> str:
    """An account called `operator` may have been made for someone else, who must not gain these rights."""
    name = "operator"
    number = 0
    while User.objects.filter(username__iexact=name).exists():
        number += 1
        name = f"operator{number}"
    return name
