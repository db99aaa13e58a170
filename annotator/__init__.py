"""The Django project: one app an area. An app imports only from those before it in `settings.AREAS`."""
