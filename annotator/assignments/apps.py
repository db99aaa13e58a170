from django.apps import AppConfig


class AssignmentsConfig(AppConfig):
    name = "annotator.assignments"

    def ready(self) -> None:
        from annotator.assignments.leases import give_up_leases
        from annotator.projects.services import member_changed
        from annotator.workflow import deciding  # noqa: F401  (it registers a receiver)

        member_changed.connect(lambda member, **_: give_up_leases(member), weak=False)
