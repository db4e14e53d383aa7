"""Fill a data folder with a team of a given size. Two recordings are analysed, and all else is rows in bulk."""

import random
import sys
from dataclasses import dataclass, replace

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction

from apps.accounts.members import invite
from apps.accounts.models import Membership, Role, Team, User
from apps.annotations.consensus import refresh_events
from apps.annotations.coverage import stretch_spans
from apps.annotations.importing.services import IMPORT, draft_import
from apps.annotations.labelling import labelling_of, note_change, open_to_fans
from apps.annotations.models import Assignment, Coverage, Event, Mark, Source
from apps.detection.models import PredictedMoment, Prediction, TrainedModel
from apps.highlights.choosing import EVENTS, Wanted
from apps.highlights.editing import begin_reel, quick_reel
from apps.highlights.models import ReelClip
from apps.highlights.sharing import share
from apps.jobs.models import Job, Webhook
from apps.jobs.services import record_as_done
from apps.jobs.webhooks import ping
from apps.matches.event_types import event_types, new_event_type
from apps.matches.models import FeatureFile, Keyframes, Period
from apps.matches.uploads import add_file
from apps.training import datasets, reports, runs
from apps.training.examples import examples_of
from apps.training.models import Download, Report, Run
from benchmarks import inputs
from benchmarks.bulk_rows import another, gather_statistics, saved
from sadc_platform.engine.detectors.lessons import Epoch
from sadc_platform.engine.progress import ignore_progress
from sadc_platform.engine.reports.scoring import detect_excitement, observed_windows, score_matches
from workers.runner import run_in_foreground

LABELS_A_MATCH, KEY_SHARE = 400, 0.1
VIEWERS, MARKS_A_STRETCH = 3, 3
SEASON_MATCHES = 50


@dataclass(frozen=True)
class Size:
    matches: int
    labelled: int
    open_to_fans: int
    fans: int
    longest_loops: int
    marks_in_longest: int
    reels: int
    models: int


SIZES = {"usual": Size(100, 25, 5, 20, 0, 1000, 50, 5), "large": Size(1000, 250, 50, 200, 3, 10_000, 500, 50)}
chance = random.Random(0)


def analysed(team, path):
    match, _ = add_file(team, path)
    run_in_foreground(match.job)
    match.refresh_from_db()
    part = match.parts.get()
    match.parts.update(playback=part.original, playback_type="audio/mp4")
    # As a picture would have.
    times = np.arange(0, part.duration, 2.0).tobytes()
    Keyframes.objects.filter(part=part).update(playback=part.original.name, times=times)
    return match


def copies(first, count):
    """Each shares the first one's files, and has scores of its own so that it is not taken for the same recording."""
    part, period = first.parts.get(), first.periods.get()
    features, keyframes, prediction = (rows.objects.get(part=part) for rows in (FeatureFile, Keyframes, Prediction))
    moments, scores = list(prediction.moments.all()), np.frombuffer(prediction.scores, "<f4")
    for number in range(count):
        title, job = f"Round {number}", saved(another(first.job))
        match = saved(another(first, job=job, title=title, search_text=title.lower(), season=number // SEASON_MATCHES))
        own = saved(another(part, match=match, file_name=f"{title}.m4a", content_hash=title, playback_job=None))
        Period.objects.bulk_create([another(period, match=match, start_part=own, end_part=own)])
        saved(another(features, part=own))
        saved(another(keyframes, part=own))
        heard = saved(another(prediction, part=own, scores=np.roll(scores, 3 * number + 3).tobytes()))
        PredictedMoment.objects.bulk_create(another(moment, prediction=heard) for moment in moments)
        yield match


def occurrence(part, event_type, at):
    return {"part": part, "event_type": event_type, "time": at, "start": max(at - 5, 0), "end": at + 5}


def import_labels(team, matches, by):
    """Store what importing a file would, and keep the same file as a draft."""
    key_types = [each for each in event_types(team) if each.is_key_moment]
    others = [saved(new_event_type(team, name=name, is_key_moment=False)) for name in ("Throw-in", "Clearance")]
    applied = draft_import(team, ContentFile(b"", "applied.csv"), by=by)
    applied.job, applied.is_applied = record_as_done(IMPORT, team, applied.id), True
    applied.save()
    lines, source = ["Event name,Start time (sec.),End time (sec.),File name"], {"source": Source.IMPORT}
    source |= {"label_import": applied, "is_trusted": True}
    for match in matches:
        labelling_of(match)
        part = match.parts.get()
        rows = [
            occurrence(part, chance.choice(key_types if chance.random() < KEY_SHARE else others), at)
            for at in chance.sample(range(5, int(part.duration) - 5), LABELS_A_MATCH)
        ]
        marks = Mark.objects.bulk_create(Mark(**row, **source) for row in rows)
        Event.objects.bulk_create(
            Event(**row, match=match, status=Event.Status.AGREED, mark_ids=[str(mark.id)])
            for row, mark in zip(rows, marks, strict=True)
        )
        Coverage.objects.create(part=part, spans=[[0, part.duration]], **source)
        lines += [f"{row['event_type'].name},{row['start']},{row['end']},{part.file_name}" for row in rows]
    draft_import(team, ContentFile("\n".join(lines).encode(), "draft.csv"), by=by)


def let_fans_mark(match, fans, count):
    open_to_fans(match, viewers_wanted=VIEWERS + 1)
    part, types = match.parts.get(), [each for each in event_types(match.team) if each.has_button]
    stretches, watched, marks, held = stretch_spans(match), {}, [], []
    for stretch, (start, end) in stretches.items():
        for fan in chance.sample(fans, VIEWERS):
            held.append(Assignment(stretch=stretch, user=fan, state=Assignment.State.FINISHED))
            watched.setdefault(fan, []).append([start, end])
    for _ in range(count):
        each = chance.choice(held)
        row = occurrence(part, chance.choice(types), chance.uniform(*stretches[each.stretch]))
        marks.append(Mark(**row, user=each.user, assignment=each, source=Source.WATCHING, is_trusted=False))
    Assignment.objects.bulk_create(held)
    Mark.objects.bulk_create(marks)
    Coverage.objects.bulk_create(
        Coverage(part=part, user=fan, spans=spans, source=Source.WATCHING, is_trusted=False)
        for fan, spans in watched.items()
    )
    note_change(match)
    refresh_events(match)


def add_report(dataset, model, job, window_seconds):
    """Score one match, and give every other its scores with noise."""
    members, noise = list(dataset.members.all()), np.random.default_rng(chance.getrandbits(32))
    example, by_epoch = examples_of(members[:1])[members[0]], dict.fromkeys((10, 20, 30, 40), detect_excitement)
    options = {"window_seconds": window_seconds, "progress": ignore_progress}
    [first], timed = score_matches(detect_excitement, by_epoch, [example], [example], **options)
    scored = [
        replace(
            first,
            observed=observed_windows(member.truth, window_seconds),
            scores={
                name: (scores + noise.uniform(0, 0.1, len(scores))).clip(0, 1).round(6).tolist()
                for name, scores in first.scores.items()
            },
        )
        for member in members
    ]
    report = Report(dataset=dataset, model=model, window_seconds=window_seconds, job=job)
    reports.fill_report(report, scored, timed)
    reports.record_report(report, members, scored)


def add_models(team, dataset, count, file):
    for number in range(count):
        model = saved(TrainedModel(team=team, name=f"Model {number}", kind="spotter", file=file))
        job = record_as_done(runs.TRAIN, team, model.id)
        run = saved(Run(dataset=dataset, name=model.name, chosen={}, job=job, model=model, kept_epoch=30))
        runs.record_history(run, [Epoch(at, 1 / at, 1 - 0.4 / at, 1.2 / at, 1 - 0.5 / at) for at in range(1, 41)])
        if number == 0:
            add_report(dataset, model, record_as_done(reports.REPORT, team, model.id), 2)
        if number == 0 or number >= count - 4:
            add_report(dataset, model, job, 60)
    job = record_as_done(reports.REPORT, team, dataset.id)
    Download.objects.create(job=job, dataset=dataset, window_seconds=60, recipe="mfcc", file=file)


def add_reels(team, match, count, by):
    first = quick_reel(match, length_seconds=60, min_score=0.5, by=by)
    run_in_foreground(first.pending.job)
    share(first, days=None, by=by)
    clips, render = list(first.clips.all()), first.finished
    for _ in range(count):
        reel = saved(another(first))
        ReelClip.objects.bulk_create(another(clip, reel=reel) for clip in clips)
        saved(another(render, reel=reel, job=saved(another(render.job))))
    begin_reel(team, Wanted(EVENTS, season="0"), length_seconds=1800, by=by, title="Season")


def build(size):
    team = Team.objects.create(slug="first-team", name="First team")
    admin = User.objects.create_user("admin@example.org")
    Membership.objects.create(team=team, user=admin, role=Role.ADMIN)
    fans = [User.objects.create_user(None, name=f"Fan {number}") for number in range(size.fans)]
    Membership.objects.bulk_create(Membership(team=team, user=fan, role=Role.FAN) for fan in fans)
    first = analysed(team, inputs.full_match_sound(0))
    longest = analysed(team, inputs.full_match_sound(size.longest_loops)) if size.longest_loops else first
    with transaction.atomic():
        matches = list(copies(first, size.matches - 2))
        import_labels(team, matches[: size.labelled], admin)
        dataset = datasets.freeze(team, datasets.draft_members(team))
        for match in matches[size.labelled :][: size.open_to_fans - 1]:
            let_fans_mark(match, fans, 30 * VIEWERS * MARKS_A_STRETCH)
        let_fans_mark(longest, fans, size.marks_in_longest)
        add_models(team, dataset, size.models, first.thumbnail.name)
    add_reels(team, longest, size.reels, admin)
    invite(team, Role.FAN, days=None, by=admin, match_id=longest.id)
    gather_statistics()
    ping(Webhook.objects.create(team=team, url="https://example.org/", events=["reel.ready"], is_active=False))


if not Webhook.objects.exists():
    if Job.objects.exists():
        sys.exit(f"An earlier run was cut short. Delete the scale folders in {inputs.FOLDER}.")
    print(f"Building the {sys.argv[1]} team", file=sys.stderr)
    build(SIZES[sys.argv[1]])
