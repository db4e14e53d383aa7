"""Every route, as every role, with a second team's data present. A new route fails here until it is classified."""

import json
import uuid

import pytest
from django.apps import apps
from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Concat, Right
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from apps.accounts.models import Role, Team
from apps.annotations.models import Labelling
from apps.matches.models import Upload
from apps.matches.uploads import start_upload
from tests.support.pages import HOSTILE
from tests.support.server import tus_metadata

ANYONE, SIGNED_IN, SITE_ADMIN, UPLOADER = "anyone", "signed in", "site admin", "the analyst who began it"
HOLDER = "the fan who holds the stretch"
FAN_WHILE_OPEN, ANALYST_OR_FAN_WHILE_OPEN = "viewers, and fans while open", "analysts, and others while open"

ROUTES = {
    "home": {"GET": ANYONE},
    "health": {"GET": ANYONE},
    "setup": {},  # Closed once there is a site admin: see test_accounts.py.
    "account_login": {"GET": ANYONE},
    "account_logout": {"GET": ANYONE},
    "account_signup": {"GET": ANYONE},
    "account_inactive": {"GET": ANYONE},
    "account_reset_password": {"GET": ANYONE},
    "account_reset_password_done": {"GET": ANYONE},
    "account_reset_password_from_key": {"GET": ANYONE},
    "account_reset_password_from_key_done": {"GET": ANYONE},
    "account_change_password": {"GET": SIGNED_IN},
    "account_set_password": {"GET": SIGNED_IN},
    "new_team": {"GET": SITE_ADMIN, "POST": SITE_ADMIN},
    "metrics": {},  # Opened by its token alone: see test_operations.py.
    "operations": {"GET": SITE_ADMIN},
    "retry_failed_jobs": {"POST": SITE_ADMIN},
    "retry_failed_job": {"POST": SITE_ADMIN},
    "delete_user": {"GET": SITE_ADMIN, "POST": SITE_ADMIN},
    "delete_account": {"GET": SIGNED_IN},  # Its POST signs the client out: see test_deletion.py.
    "team_settings": {"GET": Role.ADMIN, "POST": Role.ADMIN},
    "delete_team": {"GET": Role.ADMIN, "POST": Role.ADMIN},
    "matches": {"GET": Role.FAN},
    "demo": {"POST": Role.ANALYST},
    "upload": {"GET": Role.ANALYST},
    "tus_create": {"POST": Role.ANALYST, "OPTIONS": SIGNED_IN},
    "tus_upload": {"HEAD": UPLOADER, "PATCH": UPLOADER, "DELETE": UPLOADER, "OPTIONS": SIGNED_IN},
    "upload_details": {"POST": UPLOADER},
    "match": {"GET": Role.VIEWER},
    "edit_match": {"GET": Role.ANALYST, "POST": Role.ANALYST},
    "delete_match": {"GET": Role.ADMIN, "POST": Role.ADMIN},
    "thumbnail": {"GET": FAN_WHILE_OPEN},
    "playback": {"GET": FAN_WHILE_OPEN},
    "tile": {"GET": FAN_WHILE_OPEN},
    "sound": {"GET": FAN_WHILE_OPEN},
    "sources": {"GET": FAN_WHILE_OPEN},
    "footage": {"GET": Role.ANALYST},
    "set_clock": {"POST": Role.ANALYST},
    "join_matches": {"POST": Role.ANALYST},
    "move_part": {"POST": Role.ANALYST},
    "separate_part": {"POST": Role.ANALYST},
    "choose_track": {"POST": Role.ANALYST},
    "keyframes": {"GET": Role.ANALYST},
    "team_reels": {"GET": Role.VIEWER},
    "new_reel": {"GET": Role.ANALYST, "POST": Role.ANALYST},
    "reel": {"GET": Role.VIEWER},
    "save_reel": {"POST": Role.ANALYST},
    "offered_clips": {"GET": Role.ANALYST},
    "reel_output": {"GET": Role.ANALYST},
    "render_reel": {"POST": Role.ANALYST},
    "render_clip": {"POST": Role.ANALYST},
    "share_reel": {"POST": Role.ANALYST},
    "export_timeline": {"GET": Role.VIEWER},
    "render_status": {"GET": Role.VIEWER},
    "render_file": {"GET": Role.VIEWER},
    "revoke_link": {"POST": Role.ANALYST},
    "watch": {},  # These two are opened by their token alone: see test_reels.py.
    "watch_file": {},
    "reels": {"GET": Role.VIEWER},
    "make_reel": {"POST": Role.ANALYST},
    "reel_file": {"GET": Role.VIEWER},
    "delete_reel": {"POST": Role.ANALYST},
    "job": {"GET": Role.VIEWER},
    "cancel_job": {"POST": Role.ANALYST},
    "retry_job": {"POST": Role.ANALYST},
    "profile": {"GET": SIGNED_IN, "POST": SIGNED_IN},
    "tokens": {"GET": SIGNED_IN, "POST": SIGNED_IN},
    "revoke_token": {"POST": UPLOADER},
    "webhooks": {"GET": Role.ADMIN, "POST": Role.ADMIN},
    "change_webhook": {"POST": Role.ADMIN},
    "join": {},  # These two are opened by their token alone: see test_members.py.
    "sign_in_link": {},
    "members": {"GET": Role.ADMIN},
    "invite": {"POST": Role.ADMIN},
    "revoke": {"POST": Role.ANALYST},
    "change_role": {"POST": Role.ADMIN},
    "remove_member": {"POST": Role.ADMIN},
    "issue_sign_in_link": {"POST": Role.ADMIN},
    "event_types": {"GET": Role.ANALYST, "POST": Role.ANALYST},
    "edit_event_type": {"POST": Role.ANALYST},
    "events": {"GET": Role.VIEWER},
    "fan_home": {"GET": Role.FAN},
    "fans": {"GET": Role.ANALYST},
    "open_match": {"POST": Role.ANALYST},
    "close_match": {"POST": Role.ANALYST},
    "annotate": {"GET": Role.ANALYST},
    "save_match_work": {"POST": Role.ANALYST},
    "next_stretch": {"POST": ANALYST_OR_FAN_WHILE_OPEN},
    "stretch": {"GET": HOLDER},
    "save_stretch_work": {"POST": HOLDER},
    "finish_stretch": {"POST": HOLDER},
    "skip_stretch": {"POST": HOLDER},
    "review": {"GET": ANALYST_OR_FAN_WHILE_OPEN},
    "save_answers": {"POST": Role.FAN},
    "adjudicate": {"GET": Role.ANALYST},
    "adjudication_state": {"GET": Role.ANALYST},
    "decide": {"POST": Role.ANALYST},
    "match_files": {"GET": Role.ANALYST},
    "export_match": {"GET": Role.ANALYST},
    "label_files": {"GET": Role.ANALYST},
    "export_team": {"GET": Role.ANALYST},
    "start_import": {"POST": Role.ANALYST},
    "import": {"GET": Role.ANALYST, "POST": Role.ANALYST},
    "remove_import": {"POST": Role.ANALYST},
    "models": {"GET": Role.VIEWER},
    "train": {"POST": Role.ADMIN},
    "live_curves": {"GET": Role.VIEWER},
    "discard_run": {"POST": Role.ADMIN},
    "activate": {"POST": Role.ADMIN},
    "test_model": {"POST": Role.ADMIN},
    "run_on_all": {"POST": Role.ADMIN},
    "model_file": {"GET": Role.ANALYST},
    "offer_model": {"POST": SITE_ADMIN},
    "delete_model": {"POST": Role.ADMIN},
    "run_on_match": {"POST": Role.ANALYST},
    "datasets": {"GET": Role.ADMIN},
    "save_split": {"POST": Role.ADMIN},
    "set_sharing": {"POST": Role.ADMIN},
    "dataset": {"GET": Role.ADMIN},
    "pack_dataset": {"POST": Role.ADMIN},
    "dataset_file": {"GET": Role.ADMIN},
    "delete_dataset": {"POST": Role.ADMIN},
    "report": {"GET": Role.VIEWER},
    "report_figure": {"GET": Role.VIEWER},
    "window_table": {"GET": Role.VIEWER},
    "correct_label": {"POST": Role.ANALYST},
    "delete_report": {"POST": Role.ADMIN},
    "compare": {"GET": Role.VIEWER},
    "comparison_figure": {"GET": Role.VIEWER},
    "comparison_table": {"GET": Role.VIEWER},
}

TYPED = {"name", "title", "home", "away", "season", "competition", "description", "file_name", "player", "note"}
TYPED |= {"caption", "label", "title_card", "error", "url"}

TUS = {
    "Tus-Resumable": "1.0.0",
    "Upload-Length": "9",
    "Upload-Offset": "0",
    "Upload-Metadata": tus_metadata(filename="a.mp4"),
}


def patterns(resolver=None):
    for entry in (resolver or get_resolver()).url_patterns:
        # The API's routes are walked in tests/apps/api/test_by_role.py, and the admin's in test_site_admin.py.
        if getattr(entry, "namespace", "") not in ("api", "admin"):
            yield from patterns(entry) if isinstance(entry, URLResolver) else [entry]


def ask(client, pattern, method, arguments):
    """Make a request and undo whatever it did."""
    url = reverse(pattern.name, kwargs={name: arguments[name] for name in pattern.pattern.regex.groupindex})
    is_tus = pattern.name.startswith("tus_")
    body = (b"x", "application/offset+octet-stream") if method == "PATCH" else ()
    if pattern.name.startswith(("save_", "decide")):
        body = (json.dumps({"answers": [], "action": "reopen", "id": str(uuid.uuid4())}), "application/json")
    if pattern.name in ("correct_label", "save_reel", "render_clip"):
        sent = {"row": str(arguments["row"]), "window": 0, "version": 0, "clips": [], "number": 0}
        body = (json.dumps(sent), "application/json")
    with transaction.atomic():
        response = client.generic(method, url, *body, headers=TUS if is_tus else {})
        transaction.set_rollback(True)
    return response


def is_refused(response):
    return response.status_code in (401, 404) or "/accounts/login/?next=" in response.get("Location", "")


def test_every_route_is_classified():
    assert sorted(pattern.name for pattern in patterns()) == sorted(ROUTES)


@pytest.mark.parametrize("is_open", [True, False], ids=["open to fans", "closed"])
def test_each_role_reaches_just_what_it_should(team, fill, sign_in, is_open):
    rivals = Team.objects.create(slug="rivals", name="Secret rivals")
    fill(rivals, "Secret match")
    uploader, arguments = fill(team, "Our match")
    arguments["user_id"] = uploader.holder.user.id
    site_admin = sign_in(None, None, is_superuser=True)
    Labelling.objects.filter(match__team=team).update(is_open=is_open)
    fan = {ANYONE, SIGNED_IN, Role.FAN, *((FAN_WHILE_OPEN, ANALYST_OR_FAN_WHILE_OPEN) if is_open else ())}
    viewer = fan | {Role.VIEWER, FAN_WHILE_OPEN}
    analyst = viewer | {Role.ANALYST, ANALYST_OR_FAN_WHILE_OPEN}
    people = [
        ("anonymous", Client(), {ANYONE}),
        ("no team", sign_in(None, None), {ANYONE, SIGNED_IN}),
        ("rival admin", sign_in(rivals, Role.ADMIN), {ANYONE, SIGNED_IN}),
        ("fan", sign_in(team, Role.FAN), fan),
        ("holder", uploader.holder, fan | {HOLDER}),
        ("viewer", sign_in(team, Role.VIEWER), viewer),
        ("analyst", sign_in(team, Role.ANALYST), analyst),
        ("uploader", uploader, analyst | {UPLOADER}),
        ("admin", sign_in(team, Role.ADMIN), analyst | {Role.ADMIN}),
        ("site admin", site_admin, analyst | {Role.ADMIN, SITE_ADMIN}),
    ]
    wrong = []
    for who, client, rights in people:
        Upload.objects.unfinished().delete()
        arguments["upload_id"] = start_upload(team, uploader.user, file_name="a.mp4", size=9, details={}).id
        for pattern in patterns():
            for method, needed in ROUTES[pattern.name].items():
                response = ask(client, pattern, method, arguments)
                is_right = is_refused(response) if needed not in rights else response.status_code < 400
                if needed in rights and is_refused(response):
                    is_right = False
                has_leaked = who not in ("rival admin", "site admin") and b"Secret" in response.getvalue()
                if has_leaked or not is_right:
                    wrong.append((who, method, pattern.name, response.status_code))
    assert wrong == []


def test_our_routes_answer_only_the_methods_that_are_classified(team, fill, sign_in):
    uploader, arguments = fill(team, "Our match")
    arguments["upload_id"] = start_upload(team, uploader.user, file_name="a.mp4", size=9, details={}).id
    arguments["user_id"] = uploader.user.id
    client = sign_in(None, None, is_superuser=True)
    for pattern in patterns():
        if ROUTES[pattern.name] and "account" not in pattern.name:
            for method in {"GET", "POST", "PUT", "PATCH", "DELETE"} - set(ROUTES[pattern.name]):
                assert ask(client, pattern, method, arguments).status_code == 405, (pattern.name, method)


def test_hostile_text_stays_text_on_every_route(team, fill, sign_in):
    uploader, arguments = fill(team, "Our match")
    arguments["upload_id"] = start_upload(team, uploader.user, file_name="a.mp4", size=9, details={}).id
    arguments["user_id"] = uploader.user.id
    site_admin = sign_in(None, None, is_superuser=True)
    for model in (model for model in apps.get_models() if model.__module__.startswith("apps.")):
        for field in (field for field in model._meta.fields if field.name in TYPED):
            model.objects.update(**{field.name: Concat(Value(HOSTILE), Right(field.name, 12), output_field=field)})
    showing = set()
    for client in (site_admin, uploader, uploader.holder):
        for pattern in (pattern for pattern in patterns() if "GET" in ROUTES[pattern.name] or pattern.name == "join"):
            response = ask(client, pattern, "GET", arguments)
            if any(kind in response.get("Content-Type", "") for kind in ("html", "svg")):
                assert b"<x-made" not in response.getvalue(), pattern.name
                showing |= {pattern.name} if b"&lt;x-made" in response.getvalue() else set()
    assert len(showing) > 35
