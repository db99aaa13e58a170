"""The tables take the names of the apps that their models move to."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [('linking', '0002_rename_tables'), ('dashboards', '0001_initial')]

    operations = [
        migrations.AlterModelTable('snapshot', 'reports_snapshot'),
        migrations.AlterModelTable('pilotround', 'workflow_pilotround'),
        migrations.AlterModelTable('formertype', 'workflow_formertype'),
    ]
