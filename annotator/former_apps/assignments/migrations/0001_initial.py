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
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stage', models.CharField(choices=[('label', 'Labelling'), ('review', 'Review'), ('link1', 'Linking, phase 1'), ('link2', 'Linking, phase 2'), ('link3', 'Linking, phase 3')], max_length=10)),
                ('lang', models.CharField(max_length=2)),
                ('sample', models.CharField(choices=[('control', 'Control'), ('dev', 'Dev'), ('pool', 'Pool')], max_length=10)),
                ('round', models.PositiveSmallIntegerField(default=1)),
                ('reason', models.CharField(blank=True, choices=[('disputed', 'Most annotators marked a place, but not the same way.'), ('flagged', 'An annotator asked for a second look.'), ('different', 'The annotators chose differently.'), ('unsure', 'It was linked with low confidence.'), ('not_found', 'No place was found for it.'), ('correction', 'A correction to the mention was proposed.'), ('stranded', 'Nobody was left who could take it at the stage before.'), ('reopened', 'It was decided, and then reopened.'), ('pilot', 'It is part of the pilot round.'), ('set_aside', 'An answer that it had was set aside.')], max_length=12)),
                ('slots', models.PositiveSmallIntegerField()),
                ('state', models.CharField(choices=[('new', 'New'), ('started', 'Started'), ('full', 'Full'), ('done', 'Done'), ('sealed', 'Sealed'), ('withdrawn', 'Withdrawn'), ('check', 'Check')], default='new', max_length=10)),
                ('rank', models.FloatField()),
                ('closed_at', models.DateTimeField(null=True)),
                ('event', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='projects.event')),
                ('mention', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='posts.mention')),
                ('post', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='posts.post')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slot', models.PositiveSmallIntegerField(null=True)),
                ('state', models.CharField(choices=[('leased', 'Leased'), ('submitted', 'Submitted'), ('skipped', 'Skipped'), ('lapsed', 'Lapsed')], default='leased', max_length=10)),
                ('leased_at', models.DateTimeField()),
                ('expires_at', models.DateTimeField()),
                ('shown', models.JSONField(default=dict)),
                ('answer', models.JSONField(null=True)),
                ('earlier', models.JSONField(default=list)),
                ('submitted_at', models.DateTimeField(null=True)),
                ('seconds', models.FloatField(null=True)),
                ('skip_reason', models.CharField(blank=True, max_length=500)),
                ('group', models.BigIntegerField(null=True)),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='projects.member')),
                ('task', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='assignments.task')),
            ],
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('mention__isnull', False)), fields=['mention'], name='task_mention'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['project', 'stage', 'state', 'sample', 'rank'], name='task_queue'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('state', 'started')), fields=['project', 'stage', 'state', 'rank'], name='task_started'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(condition=models.Q(('mention', None), ('state__in', ('new', 'started', 'full'))), fields=('post',), name='one_task_a_post'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(condition=models.Q(('mention__isnull', False), ('state__in', ('new', 'started', 'full'))), fields=('mention',), name='one_task_a_mention'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['member', 'state', 'submitted_at'], name='assignment_own'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('state', 'leased')), fields=['state', 'expires_at'], name='assignment_leases'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('task', 'slot'), name='one_person_a_slot'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('task', 'member'), name='one_slot_a_person'),
        ),
    ]
