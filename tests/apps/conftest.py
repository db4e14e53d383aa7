import shutil
import uuid
from pathlib import PurePath

import pytest
from django.conf import settings as django_settings
from django.core.files.base import ContentFile
from django.test import Client
from redis import Redis

from apps.accounts.members import invite
from apps.accounts.models import Membership, Role, Team, User
from apps.accounts.tokens import find_token, issue_token
from apps.annotations.importing.services import draft_import
from apps.annotations.labelling import open_to_fans
from apps.annotations.marks import save_work
from apps.annotations.sharing import next_assignment
from apps.highlights.editing import quick_reel
from apps.highlights.sharing import share
from apps.jobs.models import SpareFile, Webhook
from apps.jobs.spare_files import remove_spare_files
from apps.jobs.webhooks import ping
from apps.matches.event_types import event_types
from apps.matches.models import Part
from apps.matches.services import update_details
from apps.matches.uploads import add_file
from apps.training.downloads import request_download
from apps.training.runs import start_runs
from sadc_platform.cli.add_labels import LabelOptions, add_labels
from sadc_platform.stores import store
from tests.support.labelled import write_script_labels
from tests.support.recordings import ffmpeg
from workers.runner import run_in_foreground

_AS_IT_IS = LabelOptions(kick_offs="", only_rows=False, skip_bad_rows=False)


@pytest.fixture(autouse=True)
def _empty_database_and_folders(transactional_db, settings):
    """Transactions are real, because jobs commit from a second thread and send their messages on commit."""
    yield
    for folder in (django_settings.MEDIA_ROOT, django_settings.QUEUE_DIR, django_settings.SCRATCH_DIR):
        shutil.rmtree(folder)
        folder.mkdir()
    for entry in list(store().entries()):
        store().delete(entry.name)
    if django_settings.REDIS_URL:
        Redis.from_url(django_settings.REDIS_URL).flushdb()


@pytest.fixture
def stored_files():
    def names():
        # Deleting from a bucket is the sweeper's work.
        while django_settings.S3_URL and (before := SpareFile.objects.count()):
            remove_spare_files()
            if SpareFile.objects.count() == before:
                break
        return sorted(PurePath(entry.name) for entry in store().entries())

    return names


@pytest.fixture
def team():
    return Team.objects.create(slug="first-team", name="First team")


@pytest.fixture
def sign_in():
    def client_for(team, role, **fields):
        client = Client()
        client.user = User.objects.create_user(f"user-{User.objects.count()}@example.org", **fields)
        if team:
            Membership.objects.create(team=team, user=client.user, role=role)
        client.force_login(client.user)
        return client

    return client_for


@pytest.fixture
def admin(sign_in, team):
    return sign_in(team, Role.ADMIN)


@pytest.fixture
def add_match():
    def add(team, path):
        match, _ = add_file(team, path)
        run_in_foreground(match.job)
        match.refresh_from_db()
        return match

    return add


@pytest.fixture
def match(add_match, team, short_clip):
    return add_match(team, short_clip)


@pytest.fixture(scope="session")
def nine_minutes(match_video):
    return ffmpeg(match_video.with_name("match1.m4a"), "-stream_loop 2 -i", match_video, "-vn -c copy")


@pytest.fixture
def open_match(add_match, team, nine_minutes):
    """Three stretches, open to fans."""
    match = add_match(team, nine_minutes)
    open_to_fans(match, viewers_wanted=3)
    return match


@pytest.fixture
def fans(sign_in, team):
    return [sign_in(team, Role.FAN, name=f"Fan {number}") for number in range(4)]


@pytest.fixture
def label_matches(add_match, season, tmp_path):
    def add_and_label(team, count=4, *, skip=0, title="Round", without=()):
        scripts = dict(list(season.items())[skip : skip + count])
        matches = [add_match(team, path) for path in scripts]
        by_name = {path.name: script for path, script in scripts.items()}
        add_labels(team, write_script_labels(tmp_path / "labels.csv", by_name, without=without), matches, _AS_IT_IS)
        for number, match in enumerate(matches, skip + 1):
            update_details(match, {"title": f"{title} {number}"})
        return matches

    return add_and_label


@pytest.fixture
def train():
    def run_to_the_end(team, kind="spotter", *, name="", is_shared=False, **chosen):
        [run] = start_runs(team, [kind], {"window_seconds": 10, "epochs": 3} | chosen, name=name, is_shared=is_shared)
        run_in_foreground(run.job)
        run.refresh_from_db()
        return run

    return run_to_the_end


@pytest.fixture
def fill(add_match, short_clip, sign_in, label_matches, train):
    def arguments_for_one_of_everything(team, title):
        other, *_ = label_matches(team, 3, title=title)
        run = train(team, epochs=1, name=title)
        run_in_foreground(request_download(run.dataset, run.settings).job)
        match, uploader = add_match(team, short_clip), sign_in(team, Role.ANALYST)
        match.title = title
        match.save()
        reel = quick_reel(match, length_seconds=30, min_score=0.5, by=uploader.user)
        run_in_foreground(reel.pending.job)
        Part.objects.filter(match=match).update(sound_copy=match.parts.get().original.name)
        ids = {"match_id": match.id, "part_id": match.parts.get().id, "reel_id": reel.id, "job_id": match.job_id}
        holder = sign_in(team, Role.FAN, name=title)
        open_to_fans(match, viewers_wanted=3)
        invitation = invite(team, Role.FAN, days=None, by=uploader.user, match_id=match.id)
        ids |= {
            "assignment_id": next_assignment(match, holder.user).id,
            "membership_id": holder.user.memberships.get().id,
            "invitation_id": invitation.id,
            "token": invitation.token,
            "render_id": reel.finished.pk,
            "link_id": share(reel, days=None, by=uploader.user).id,
            "token_id": find_token(issue_token(uploader.user, name=title)).id,
            "webhook_id": (
                webhook := Webhook.objects.create(
                    team=team, url=f"https://example.org/{team.slug}", events=["reel.ready"]
                )
            ).id,
            "delivery_id": ping(webhook).id,
            "version": "any",
            "run_id": run.id,
            "model_id": run.model_id,
            "dataset_id": run.dataset_id,
            "report_id": run.job.report.id,
            "row": run.job.report.rows.get().id,
            "name": "precision-recall",
            "type_id": event_types(team)[0].id,
            "import_id": draft_import(team, ContentFile(b"1\t2\tGoal\n", f"{title}.txt"), by=uploader.user).id,
        }
        mark = {"id": uuid.uuid4(), "version": 1, "type": ids["type_id"], "time": 3, "start": 2, "end": 4}
        save_work(match, uploader.user, None, marks=[mark], watched=[])
        ids |= {"mark_id": mark["id"], "event_id": other.events.first().id, "other": other.id}
        ids["section"] = match.parts.get().stretches.get().id
        uploader.holder = holder
        return uploader, ids | {"slug": team.slug, "level": 0, "index": 0, "uidb36": "1", "key": "a-b"}

    return arguments_for_one_of_everything
