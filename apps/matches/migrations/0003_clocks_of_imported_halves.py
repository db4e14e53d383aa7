from typing import Any

from django.db import migrations


def start_clocks(apps: Any, schema_editor: Any) -> None:
    apps.get_model("matches", "Match").objects.filter(periods__number=2).update(half_minutes=45)


class Migration(migrations.Migration):
    dependencies = [("matches", "0002_parts_tracks_and_clock")]

    operations = [migrations.RunPython(start_clocks)]
