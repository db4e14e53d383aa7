"""The file that a part's clips are cut from, and where they can start without being encoded again."""

from contextlib import suppress

import numpy as np
from django.db import IntegrityError

from apps.matches.files import recording_in, recording_of
from apps.matches.models import Keyframes, Match, Part
from sadc_platform.confinement import confined
from sadc_platform.engine.media.keyframes import keyframe_times
from sadc_platform.engine.media.probe import Recording


def cutting_source(part: Part) -> Recording:
    """Prefer a playback copy that lost nothing of the picture: it is indexed, and its sound can be copied too."""
    original = recording_of(part)
    is_as_good = original.picture.suits_browsers if original.picture else original.length_is_a_guess
    has_copy = part.playback and part.playback.name != part.original.name
    return recording_in(part.playback.name, None) if has_copy and is_as_good else original


def keyframes_of(part: Part) -> list[float]:
    """Return them in seconds into the part. They are read from the file once for each copy of it."""
    state = part.playback.name or ""
    if stored := Keyframes.objects.filter(part=part, playback=state).first():
        known: list[float] = np.frombuffer(stored.times, "<f8").tolist()
        return known
    source = cutting_source(part)
    # A file with no index would have to be read from end to end, and its playback copy is on the way.
    times = confined(keyframe_times, source) if source.is_indexed and part.playback else []
    with suppress(IntegrityError):
        Keyframes.objects.update_or_create(
            part=part, defaults={"playback": state, "times": np.array(times, "<f8").tobytes()}
        )
    return times


def match_keyframes(match: Match) -> list[float]:
    return match.timeline().join(map(keyframes_of, match.parts.all()))
