"""Annotate through the same requests as the pages' scripts."""

import json
import re
import uuid

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.annotations.consensus import refresh_events
from apps.annotations.models import LabelImport
from apps.matches.event_types import event_types
from workers.runner import run_in_foreground


def page_data(response):
    return json.loads(re.search(r'<script id="page-data"[^>]*>(.*?)</script>', response.text, re.S)[1])


def mark(match, name, time, **fields):
    [event_type] = [each for each in event_types(match.team) if each.name == name]
    times = {"time": time, "start": time - 2, "end": time + 2}
    return {"id": str(uuid.uuid4()), "version": 1, "type": str(event_type.id)} | times | fields


def send(client, url, **body):
    return client.post(url, body, content_type="application/json")


def take_stretch(client, match):
    """Return the address of the next stretch's page, and its span."""
    url = client.post(f"{match.get_absolute_url()}next-stretch/")["Location"]
    return url, page_data(client.get(url))["span"] if "/stretches/" in url else None


def do_stretch(client, match, *marks):
    url, span = take_stretch(client, match)
    assert send(client, f"{url}work", marks=list(marks), watched=[span]).json() == {"refused": {}}
    client.post(f"{url}finish/")
    return url, span


def agreed_events(match):
    refresh_events(match)
    return [(event.event_type.name, round(event.time)) for event in match.events.agreed()]


def decide(client, match, action, subject):
    return send(client, f"{match.get_absolute_url()}adjudicate/decide", **subject | {"action": action})


def state(client, match):
    return client.get(f"{match.get_absolute_url()}adjudicate/state").json()


def preview(client, content, name="labels.csv", **fields):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post("/teams/first-team/labels/import/", {"file": file} | fields, follow=True)


def confirm(client, previewed, **choices):
    """Import what was previewed, and return its row."""
    client.post(previewed.request["PATH_INFO"], {"confirm": ""} | choices)
    row = LabelImport.objects.get(id=previewed.context["draft"].id)
    if row.job:
        run_in_foreground(row.job)
        row.refresh_from_db()
    return row
