from django.db import migrations, models
from django.db.models import Exists, OuterRef, Q


def fill_new_fields(apps, schema_editor):
    Assignment = apps.get_model("assignments", "Assignment")
    Task = apps.get_model("assignments", "Task")
    Assignment.objects.filter(state="submitted").update(version=1)

    answers = Assignment.objects.filter(task=OuterRef("pk"), state="submitted")
    later = Task.objects.filter(post=OuterRef("post"), pk__gt=OuterRef("pk")).exclude(state="withdrawn")
    closed = Task.objects.filter(state__in=["done", "sealed"])
    stranded = Exists(later.filter(reason="stranded", mention=None)) & Q(mention=None)
    stranded |= Exists(later.filter(reason="stranded", mention=OuterRef("mention")))
    closed.filter(Q(state="done") | (Exists(answers) & ~stranded)).update(decided_before=True)
    Task.objects.filter(reason="set_aside").update(decided_before=True)

    # A correction was applied unless the mention went on to another phase of the same round.
    passed_on = Exists(later.filter(mention=OuterRef("mention"), round=OuterRef("round")))
    decided = closed.filter(~passed_on, mention__isnull=False)
    corrections = answers.filter(answer__correction__has_key="spans")
    decided.filter(Exists(corrections)).update(corrected=True)


class Migration(migrations.Migration):

    dependencies = [
        ('assignments', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='assignment',
            name='set_aside_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='assignment',
            name='version',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='task',
            name='corrected',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='task',
            name='decided_before',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='task',
            name='disputes',
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.RunPython(fill_new_fields, migrations.RunPython.noop),
    ]
