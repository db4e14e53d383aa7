"""From a stored recording to its features and moments."""

import numpy as np
from django.conf import settings

from apps.detection.inference import run_active_model
from apps.detection.services import save_detection
from apps.jobs.attempts import Attempt
from apps.matches import services
from apps.matches.files import recording_of
from apps.matches.models import Match, part_folder
from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.features.extract import ends_early, extract_features
from sadc_platform.engine.features.frames import join_parts
from sadc_platform.engine.progress import portion
from sadc_platform.engine.thumbnails import write_thumbnail
from sadc_platform.engine.timeline import Timeline


def analyse_match(attempt: Attempt) -> None:
    match = Match.objects.get(id=attempt.job.subject)
    parts = list(match.parts.all())
    recordings = [recording_of(part) for part in parts]

    listening, share = attempt.stage("Listening to the match", 0, 0.9), 1 / len(parts)
    features = [
        extract_features(
            recording, max_seconds=settings.MAX_MATCH_SECONDS, progress=portion(listening, n * share, share)
        )
        for n, recording in enumerate(recordings)
    ]

    attempt.stage("Finding the moments", 0.9, 1)
    detection = excitement.detect(join_parts(features))
    best_time = detection.moments[0].time if detection.moments else detection.duration / 2
    shown, seconds = Timeline(tuple(each.duration for each in features)).locate(best_time)
    write_thumbnail(recordings[shown], features[shown], seconds, attempt.scratch / "thumbnail.jpg")
    thumbnail = attempt.store(attempt.scratch / "thumbnail.jpg", part_folder(parts[shown].id))

    names = []
    for part, each in zip(parts, features, strict=True):
        np.save(attempt.scratch / "features.npy", each.frames)
        names.append(attempt.store(attempt.scratch / "features.npy", part_folder(part.id)))

    with attempt.publishing():
        for part, recording, each, name in zip(parts, recordings, features, names, strict=True):
            services.record_features(
                part, name, duration=each.duration, ends_early=ends_early(recording, each.duration)
            )
        services.record_analysis(match, thumbnail=thumbnail)
        save_detection(match, detection)
        run_active_model(match)
