"""Label files for generated and joined recordings."""

from sadc_platform.engine.formats.labels import EVENT, NO_EVENT, Label
from sadc_platform.engine.formats.registry import write_labels
from sadc_platform.engine.generated.script import ATTEMPT, GOAL


def write_script_labels(path, scripts, *, without=()):
    """Label each file's goals and attempts as its script has them, except the (file, time) pairs in `without`."""
    labels = [
        Label(each.kind, max(each.time - 5, 0), min(each.time + 5, script.duration), file, each.time)
        for file, script in scripts.items()
        for each in script.happenings
        if each.kind in (GOAL, ATTEMPT) and (file, each.time) not in without
    ]
    path.write_bytes(write_labels(labels, "csv"))
    return path


def write_clip_labels(path, recordings, seconds):
    """Label each recording's clips, given whether each is an event."""
    labels = [
        Label(EVENT if is_event else NO_EVENT, seconds * number, seconds * (number + 1), recording.name)
        for recording, clips in recordings.items()
        for number, is_event in enumerate(clips)
    ]
    path.write_bytes(write_labels(labels, "csv"))
    return path
