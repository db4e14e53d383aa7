from typing import Any

from django.db import migrations

from sadc_platform.engine.timeline import format_time

_PLAIN = {"title_card": "", "fades": False, "even_loudness": False, "vertical": False}


def move_files_to_renders(apps: Any, schema_editor: Any) -> None:
    for reel in apps.get_model("highlights", "Reel").objects.select_related("match"):
        clips, starts, elapsed = [], [], 0.0
        for clip in reel.clips.select_related("part").order_by("position"):
            piece = [str(clip.part_id), clip.part.track, round(clip.start, 6), round(clip.end, 6)]
            chapter = f"Moment at {format_time(clip.start)}"
            clips.append({"pieces": [piece], "chapter": chapter, "caption": "", "focus": 0.5})
            starts.append(elapsed)
            elapsed += clip.end - clip.start
        apps.get_model("highlights", "Render").objects.create(
            job_id=reel.job_id,
            reel=reel,
            plan={"style": _PLAIN, "clips": clips},
            file=reel.file.name,
            size=reel.size,
            duration=reel.duration,
            has_picture=not reel.file.name.endswith(".m4a"),
            starts=starts,
            created_at=reel.created_at,
        )
        reel.title = f"{reel.match.title[:189]} highlights"
        reel.save(update_fields=["title"])


class Migration(migrations.Migration):
    dependencies = [("highlights", "0002_editable_reels")]

    operations = [migrations.RunPython(move_files_to_renders)]
