from django.apps import AppConfig


class LabelingConfig(AppConfig):
    name = "annotator.labeling"

    def ready(self) -> None:
        from annotator.labeling import imported, services  # noqa: F401  (they register receivers and deciders)
