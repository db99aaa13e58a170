from django.apps import AppConfig


class LabelingConfig(AppConfig):
    name = "annotator.labeling"

    def ready(self) -> None:
        from annotator.labeling import imported  # noqa: F401  (it registers receivers)
