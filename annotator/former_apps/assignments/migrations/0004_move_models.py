"""Models move between apps. Their tables have been renamed already, so the database is left as it is."""

from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('assignments', '0003_rename_tables'),
        ('posts', '0004_repeats'),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.RemoveField(
                model_name='assignment',
                name='member',
            ),
            migrations.RemoveField(
                model_name='assignment',
                name='task',
            ),
            migrations.RemoveField(
                model_name='task',
                name='event',
            ),
            migrations.RemoveField(
                model_name='task',
                name='mention',
            ),
            migrations.RemoveField(
                model_name='task',
                name='post',
            ),
            migrations.RemoveField(
                model_name='task',
                name='project',
            ),
        ]),
    ]
