"""Models move between apps. Their tables have been renamed already, so the database is left as it is."""

from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('linking', '0002_rename_tables'),
        ('posts', '0004_repeats'),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.RemoveField(
                model_name='link',
                name='mention',
            ),
        ]),
    ]
