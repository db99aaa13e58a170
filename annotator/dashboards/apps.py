from django.apps import AppConfig


class DashboardsConfig(AppConfig):
    name = "annotator.dashboards"

    def ready(self) -> None:
        from annotator.dashboards import slots  # noqa: F401  (it registers receivers)
