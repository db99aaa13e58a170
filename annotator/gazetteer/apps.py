from django.apps import AppConfig


class GazetteerConfig(AppConfig):
    name = "annotator.gazetteer"

    def ready(self) -> None:
        from annotator.gazetteer import loaded  # noqa: F401  (it registers a receiver)
