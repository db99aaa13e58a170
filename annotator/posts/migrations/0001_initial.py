import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('jobs', '0001_initial'),
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Post',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(max_length=300)),
                ('text', models.TextField()),
                ('lang', models.CharField(max_length=2)),
                ('posted_at', models.DateTimeField(null=True)),
                ('thread', models.CharField(blank=True, max_length=300)),
                ('copy_key', models.BigIntegerField()),
                ('sample', models.CharField(choices=[('control', 'Control'), ('dev', 'Dev'), ('pool', 'Pool')], max_length=10)),
                ('is_copy', models.BooleanField(default=False)),
                ('decided_at', models.DateTimeField(null=True)),
                ('decided_by', models.CharField(blank=True, choices=[('consensus', 'Consensus'), ('review', 'Review'), ('import', 'Import')], max_length=10)),
                ('revision', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('files', models.JSONField(default=list)),
                ('options', models.JSONField(default=dict)),
                ('rows', models.PositiveBigIntegerField(default=0)),
                ('counts', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('started_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('undone_at', models.DateTimeField(null=True)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.member')),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Suggestion',
            fields=[
                ('post', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='suggestion', serialize=False, to='posts.post')),
                ('spans', models.JSONField()),
                ('source', models.CharField(max_length=100)),
            ],
        ),
        migrations.AddField(
            model_name='post',
            name='batch',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='posts', to='posts.import'),
        ),
        migrations.AddField(
            model_name='post',
            name='event',
            field=models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='posts', to='projects.event'),
        ),
        migrations.AddField(
            model_name='post',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='posts', to='projects.project'),
        ),
        migrations.CreateModel(
            name='Mention',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('type', models.CharField(max_length=20)),
                ('key', models.CharField(max_length=200)),
                ('stem', models.CharField(max_length=200)),
                ('made_by', models.CharField(max_length=10)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('retired_by', models.CharField(blank=True, max_length=10)),
                ('retired_at', models.DateTimeField(null=True)),
                ('event', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='mentions', to='projects.event')),
                ('post', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='mentions', to='posts.post')),
            ],
        ),
        migrations.CreateModel(
            name='Addition',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('suggestion', 'Suggestion'), ('decision', 'Decision'), ('annotation', 'Annotation'), ('link', 'Link')], max_length=10)),
                ('ref', models.BigIntegerField(null=True)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='additions', to='posts.import')),
                ('post', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='posts.post')),
            ],
        ),
        migrations.CreateModel(
            name='DeletedPost',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(max_length=300)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='deleted_posts', to='projects.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'external_id'), name='one_deletion_an_id')],
            },
        ),
        migrations.CreateModel(
            name='ImportNote',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=10)),
                ('file', models.TextField()),
                ('line', models.PositiveBigIntegerField()),
                ('reason', models.TextField()),
                ('batch', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='notes', to='posts.import')),
            ],
            options={
                'indexes': [models.Index(fields=['batch', 'kind', 'id'], name='import_notes')],
            },
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(fields=['project', 'id'], name='post_order'),
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(fields=['project', 'copy_key', 'is_copy'], name='post_copies'),
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(condition=models.Q(('decided_at__isnull', False)), fields=['project', 'decided_at'], name='post_decided'),
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(condition=models.Q(('decided_at__isnull', False)), fields=['event', 'decided_at'], name='post_decided_in_event'),
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(condition=models.Q(('thread', ''), _negated=True), fields=['project', 'thread'], name='post_thread'),
        ),
        migrations.AddConstraint(
            model_name='post',
            constraint=models.UniqueConstraint(fields=('project', 'external_id'), name='one_post_an_id'),
        ),
        migrations.AddIndex(
            model_name='mention',
            index=models.Index(fields=['event', 'key'], name='mention_name'),
        ),
        migrations.AddIndex(
            model_name='mention',
            index=models.Index(fields=['event', 'stem'], name='mention_stem'),
        ),
        migrations.AddConstraint(
            model_name='mention',
            constraint=models.CheckConstraint(condition=models.Q(('start__lt', models.F('end'))), name='mention_not_empty'),
        ),
        migrations.AddConstraint(
            model_name='mention',
            constraint=models.UniqueConstraint(condition=models.Q(('retired_at', None)), fields=('post', 'start'), name='one_mention_a_start'),
        ),
    ]
