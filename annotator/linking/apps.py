from django.apps import AppConfig


class LinkingConfig(AppConfig):
    name = "annotator.linking"

    def ready(self) -> None:
        from annotator.linking import imported, upkeep  # noqa: F401  (they register receivers)
