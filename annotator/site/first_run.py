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
        # An account of that name may have been made for someone else, who must not gain these rights.
        names = (f"operator{number or ''}" for number in range(User.objects.count() + 1))
        operator = User.objects.create_superuser(next(n for n in names if not User.objects.filter(username__iexact=n)))
        if demo and not Project.objects.filter(slug=SLUG).exists():
            create_demo(operator)
    if operator.last_login:
        return {}
    people = {"the operator": operator, "a plain annotator in the demo": User.objects.filter(username=GUEST).first()}
    return {who: new_sign_in_path(user) for who, user in people.items() if user}
