from django.apps import AppConfig


class ReleasesConfig(AppConfig):
    name = "annotator.releases"

    def ready(self) -> None:
        from annotator.releases import services  # noqa: F401  (it registers receivers)
