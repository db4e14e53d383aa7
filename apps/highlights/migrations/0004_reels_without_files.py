from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("highlights", "0003_renders_of_earlier_reels")]

    operations = [migrations.RemoveField("reel", name) for name in ("job", "file", "size", "duration")]
