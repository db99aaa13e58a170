"""How the later apps, which this one cannot import, take part in importing and deleting."""

from django.dispatch import Signal

# Sent with `project` after every import, outside any transaction.
import_finished = Signal()

# Sent with `project` and `external_ids`, a set. A receiver returns the versions of the releases that hold any of them.
releases_holding = Signal()

# The rest are sent inside a transaction, in which the posts are new or locked.

# With `project` and `posts`, a list of chunks.Held that are to be put before annotators.
posts_queued = Signal()

# With `chunk` and `labelled`, a list of (Held, Row) in which no post comes twice.
labels_imported = Signal()
# The same again, once gold labels have become mentions.
gold_imported = Signal()

# With `posts` and `since`. A receiver returns the ids of the posts on which a person has answered since then.
posts_worked_on = Signal()

# With `project` and `posts`, the ids of those that are about to be deleted or to lose an import's labels.
removing = Signal()

# With `project` and `additions`, a queryset of those to take back.
labels_undone = Signal()
