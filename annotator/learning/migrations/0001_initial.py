import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('posts', '0001_initial'),
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Loop',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='loop', serialize=False, to='projects.project')),
                ('learned_at', models.DateTimeField(null=True)),
                ('step', models.PositiveIntegerField(default=1)),
                ('seen_to', models.BigIntegerField(default=0)),
                ('swept_to', models.BigIntegerField(null=True)),
                ('stamp', models.TextField(blank=True)),
                ('sources', models.JSONField(default=dict)),
                ('broken', models.JSONField(default=dict)),
                ('ordering', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Reading',
            fields=[
                ('post', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='reading', serialize=False, to='posts.post')),
                ('network', models.CharField(max_length=300)),
                ('guesses', models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name='Version',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('kind', models.CharField(choices=[('quick', 'Quick learner'), ('transformer', 'Transformer'), ('ranker', 'Link ranker')], max_length=12)),
                ('lang', models.CharField(blank=True, max_length=2)),
                ('state', models.CharField(choices=[('current', 'In use'), ('earlier', 'Replaced'), ('rejected', 'Worse on dev'), ('withdrawn', 'Withdrawn')], max_length=10)),
                ('held', models.BooleanField(default=False)),
                ('examples', models.PositiveIntegerField()),
                ('digest', models.CharField(blank=True, max_length=64)),
                ('settings', models.JSONField(default=dict)),
                ('scores', models.JSONField(default=dict)),
                ('file', models.CharField(blank=True, max_length=200)),
                ('origin', models.CharField(blank=True, max_length=100)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='projects.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'number'), name='one_version_a_number'), models.UniqueConstraint(condition=models.Q(('state', 'current')), fields=('project', 'kind', 'lang'), name='one_current_version')],
            },
        ),
    ]
