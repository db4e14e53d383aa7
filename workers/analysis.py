"""From a match's recordings to its features and moments: at first, and again when its parts or tracks change."""

from dataclasses import dataclass

import numpy as np
from django.conf import settings

from apps.detection.inference import run_active_model
from apps.detection.services import forget_predictions, save_detection
from apps.jobs.attempts import Attempt
from apps.matches import services
from apps.matches.cutting import keyframes_of
from apps.matches.files import local_path, recording_in, stored_features
from apps.matches.models import Match, Part, part_folder
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.features.extract import ends_early, extract_features
from sadc_platform.engine.features.frames import Features, join_parts, lengthened
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.progress import Progress, each_with_progress
from sadc_platform.engine.thumbnails import write_thumbnail
from sadc_platform.engine.timeline import Timeline


@dataclass(frozen=True)
class _Heard:
    part: Part
    recording: Recording
    features: Features
    # Empty if the features were stored already.
    new_file: str


def analyse_match(attempt: Attempt) -> None:
    match = Match.objects.get(id=attempt.job.subject)
    listening = attempt.stage("Listening to the match", 0, 0.9)
    heard = [
        _hear(attempt, part, progress) for part, progress in each_with_progress(list(match.parts.all()), listening)
    ]

    attempt.stage("Finding the moments", 0.9, 1)
    detection = excitement.detect(join_parts([each.features for each in heard]))
    best_time = detection.moments[0].time if detection.moments else detection.duration / 2
    number, seconds = Timeline(tuple(each.features.duration for each in heard)).locate(best_time)
    write_thumbnail(heard[number].recording, heard[number].features, seconds, attempt.scratch / "thumbnail.jpg")
    thumbnail = attempt.store(attempt.scratch / "thumbnail.jpg", part_folder(heard[number].part.id))

    with attempt.publishing():
        for each in heard:
            duration = each.features.duration
            services.record_features(
                each.part,
                each.recording,
                each.new_file,
                duration=duration,
                ends_early=ends_early(each.recording, duration),
            )
        match = Match.objects.prefetch_related("parts").get(id=match.id)
        services.record_analysis(match, thumbnail=thumbnail)
        forget_predictions(match)
        save_detection(match, detection)
        run_active_model(match)
    # Nobody waits for this now, and the first reel would.
    for part in match.parts.all():
        keyframes_of(part)


def _hear(attempt: Attempt, part: Part, progress: Progress) -> _Heard:
    track = part.track if part.wanted_track is None else part.wanted_track
    if part.feature_files.filter(track=track).exists():
        return _Heard(part, recording_in(part.original.name, track), stored_features(part.id, track, part.duration), "")
    # Fetching a file whole is much quicker than reading all of it by ranges.
    local_path(part.original.name)
    recording = recording_in(part.original.name, track)
    features = extract_features(recording, max_seconds=settings.MAX_MATCH_SECONDS, progress=progress)
    np.save(attempt.scratch / "features.npy", features.frames)
    # A part never gets shorter, or the marks near its end would fall into the next.
    longest = lengthened(features.frames, max(features.duration, part.duration))
    return _Heard(part, recording, longest, attempt.store(attempt.scratch / "features.npy", part_folder(part.id)))
