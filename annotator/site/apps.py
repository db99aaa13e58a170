from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "annotator.site"

    def ready(self) -> None:
        from annotator.site.demo import colleagues  # noqa: F401  (it registers a receiver)
