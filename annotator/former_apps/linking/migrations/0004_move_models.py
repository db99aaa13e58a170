"""Models move between apps. Their tables have been renamed already, so the database is left as it is."""

from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('crowd', '0003_move_models'),
        ('linking', '0003_move_models'),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.DeleteModel(
                name='Link',
            ),
        ]),
    ]
