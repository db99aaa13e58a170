from django.apps import AppConfig


class DashboardsConfig(AppConfig):
    name = "annotator.dashboards"

    def ready(self) -> None:
        from annotator.dashboards import pilot, slots  # noqa: F401  (they register receivers)
