import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def void_far_reaching_links(apps, schema_editor):
    """Nobody knows who made an earlier link, so none is kept for an account that is in several projects."""
    links = apps.get_model("projects", "SignInLink").objects.using(schema_editor.connection.alias)
    counted = links.annotate(projects=models.Count("user__memberships"))
    links.filter(pk__in=list(counted.filter(projects__gt=1).values_list("pk", flat=True))).delete()


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0002_deciding_again'),
    ]

    operations = [
        migrations.RunPython(void_far_reaching_links, migrations.RunPython.noop),
        migrations.AddField(
            model_name='signinlink',
            name='made_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('terms', models.JSONField()),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField()),
                ('made_by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='projects.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='one_invitation')],
            },
        ),
    ]
