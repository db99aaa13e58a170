from django.apps import AppConfig


class CrowdConfig(AppConfig):
    name = "annotator.crowd"

    def ready(self) -> None:
        from annotator.crowd import mixing  # noqa: F401  (it registers receivers)
