"""The tables take the names of the apps that their models move to."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [('assignments', '0003_rename_tables'), ('linking', '0001_initial')]

    operations = [
        migrations.AlterModelTable('link', 'workflow_link'),
    ]
