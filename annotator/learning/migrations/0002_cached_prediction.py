import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("learning", "0001_initial")]

    operations = [
        migrations.RenameModel(old_name="Reading", new_name="CachedPrediction"),
        migrations.AlterField(
            model_name="cachedprediction",
            name="post",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="cached_prediction",
                serialize=False,
                to="posts.post",
            ),
        ),
    ]
