"""How the later apps, which this one cannot import, take part in importing and deleting."""

from django.dispatch import Signal

# Sent with `project` after every import, outside any transaction.
import_finished = Signal()

# Sent with `project` and `external_ids`, a set. A receiver returns the versions of the releases that hold any of them.
releases_holding = Signal()
