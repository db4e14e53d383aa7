from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("training", "0002_packed_scores")]

    operations = [
        # Going back needs a value for the rows that exist.
        migrations.AlterField("reportmatch", "scores", models.JSONField(default=dict)),
        migrations.RemoveField("reportmatch", "scores"),
    ]
