from typing import Any

from django.db import migrations, models

from apps.training.stored_scores import pack_scores, unpack_scores


def pack(apps: Any, _: Any) -> None:
    rows = apps.get_model("training", "ReportMatch").objects
    for row_id in list(rows.values_list("id", flat=True)):
        row = rows.filter(id=row_id)
        row.update(packed_scores=pack_scores(row.get().scores))


def unpack(apps: Any, _: Any) -> None:
    for row in apps.get_model("training", "ReportMatch").objects.iterator(20):
        row.scores = {name: each.tolist() for name, each in unpack_scores(row.packed_scores).items()}
        row.save(update_fields=["scores"])


class Migration(migrations.Migration):
    dependencies = [("training", "0001_initial")]

    operations = [
        migrations.AddField("reportmatch", "packed_scores", models.BinaryField(default=b""), preserve_default=False),
        migrations.RunPython(pack, unpack),
    ]
