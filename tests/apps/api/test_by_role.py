"""Every operation of the API, as every role, with a second team's data present. A new one fails until classified."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from apps.accounts.models import Role, Team
from apps.matches.uploads import start_upload
from tests.support.server import tus_metadata

FAN, VIEWER, ANALYST, ADMIN = Role.FAN, Role.VIEWER, Role.ANALYST, Role.ADMIN
ANYONE, SITE_ADMIN, UPLOADER, HOLDER = "anyone with a token", "site admin", "the analyst", "the fan who holds it"

# Lists answer everyone, with only the rows of whoever has this role.
LISTS = {
    **dict.fromkeys(("teams", "event-types", "matches", "parts"), FAN),
    **dict.fromkeys(("events", "runs", "models", "predictions", "reports", "reels", "renders", "jobs"), VIEWER),
    **dict.fromkeys(("invitations", "marks", "imports", "links"), ANALYST),
    **dict.fromkeys(("members", "datasets", "webhooks", "deliveries"), ADMIN),
    "stretches": HOLDER,
    "tokens": UPLOADER,
}
# Here each name in braces stands for the id of our team's row of that resource.
OPERATIONS = {
    "GET me/": ANYONE,
    **{f"GET {name}/{{{name}}}/": role for name, role in LISTS.items() if name != "predictions"},
    "POST teams/": (SITE_ADMIN, {"name": "New"}),
    "PATCH teams/{teams}/": (ADMIN, {"name": "Renamed"}),
    "GET teams/{teams}/deletion/": ADMIN,
    "DELETE teams/{teams}/?name=First+team": ADMIN,
    "GET teams/{teams}/training/": VIEWER,
    "PATCH teams/{teams}/training/": (ADMIN, {"active_model": "{models}"}),
    "GET teams/{teams}/split/": ADMIN,
    "POST teams/{teams}/split/": (ADMIN, {"matches": []}),
    "GET teams/{teams}/leaderboard/": FAN,
    "GET teams/{teams}/labels/": ANALYST,
    "POST teams/{teams}/demo/": ANALYST,
    "PATCH members/{members}/": (ADMIN, {"role": "viewer"}),
    "DELETE members/{members}/": ADMIN,
    "POST members/{members}/sign-in-link/": ADMIN,
    "POST invitations/": (ANALYST, {"team": "{teams}", "match": "{matches}"}),
    "DELETE invitations/{invitations}/": ANALYST,
    "DELETE tokens/{tokens}/": UPLOADER,
    "POST event-types/": (ANALYST, {"team": "{teams}", "name": "Save"}),
    "PATCH event-types/{event-types}/": ANALYST,
    "POST uploads/": ANALYST,
    "GET uploads/{uploads}/": UPLOADER,
    "PATCH uploads/{uploads}/": UPLOADER,
    "DELETE uploads/{uploads}/": UPLOADER,
    "POST matches/": ANALYST,
    "PATCH matches/{matches}/": ANALYST,
    "DELETE matches/{matches}/": ADMIN,
    "GET matches/{matches}/moments/": VIEWER,
    "GET matches/{matches}/labels/": ANALYST,
    "GET matches/{matches}/thumbnail/": FAN,
    "PUT matches/{matches}/clock/": (ANALYST, {"periods": []}),
    "GET matches/{matches}/suggested-clock/": ANALYST,
    "POST matches/{matches}/join/": (ANALYST, {"matches": ["{other}"]}),
    "PUT matches/{matches}/order/": (ANALYST, {"parts": ["{parts}"]}),
    "PUT matches/{matches}/fans/": (ANALYST, {"is_open": False}),
    "GET matches/{matches}/progress/": ANALYST,
    "POST matches/{matches}/progress/": (ANALYST, {"id": "{section}", "is_verified": True}),
    "GET matches/{matches}/decisions/": ANALYST,
    "GET matches/{matches}/review/": FAN,
    "POST matches/{matches}/review/": (FAN, {"answers": []}),
    "GET parts/{parts}/playback/": FAN,
    "GET parts/{parts}/tracks/": ANALYST,
    "PUT parts/{parts}/track/": (ANALYST, {"track": 0}),
    "POST parts/{parts}/separate/": ANALYST,
    "POST marks/": (ANALYST, {"match": "{matches}", "marks": [{"type": "{event-types}", "time": 1}]}),
    "PATCH marks/{marks}/": UPLOADER,
    "DELETE marks/{marks}/": UPLOADER,
    "POST stretches/": (FAN, {"match": "{matches}"}),
    "POST stretches/{stretches}/finish/": HOLDER,
    "POST stretches/{stretches}/skip/": HOLDER,
    "POST events/": (ANALYST, {"match": "{matches}", "type": "{event-types}", "time": 1}),
    "PATCH events/{events}/": ANALYST,
    "POST events/{events}/accept/": ANALYST,
    "POST events/{events}/reject/": ANALYST,
    "POST events/{events}/reopen/": ANALYST,
    "POST imports/": ANALYST,
    "GET imports/{imports}/preview/": ANALYST,
    "POST imports/{imports}/preview/": (ANALYST, {"matches": {":": "{matches}"}}),
    "POST imports/{imports}/confirm/": (ANALYST, {"matches": {":": "{matches}"}}),
    "DELETE imports/{imports}/": ANALYST,
    "POST datasets/": (ADMIN, {"team": "{teams}"}),
    "DELETE datasets/{datasets}/": ADMIN,
    "GET datasets/{datasets}/matches/": ADMIN,
    "GET datasets/{datasets}/file/": ADMIN,
    "POST datasets/{datasets}/file/": ADMIN,
    "POST runs/": (ADMIN, {"team": "{teams}", "dataset": "{datasets}", "window_seconds": 10}),
    "DELETE runs/{runs}/": ADMIN,
    "PATCH models/{models}/": SITE_ADMIN,
    "DELETE models/{models}/": ADMIN,
    "GET models/{models}/file/": ANALYST,
    "POST predictions/": (ANALYST, {"model": "{models}", "match": "{matches}"}),
    "POST reports/": (ADMIN, {"team": "{teams}", "model": "{models}"}),
    "DELETE reports/{reports}/": ADMIN,
    "GET reports/{reports}/figures/": VIEWER,
    "GET reports/{reports}/windows/": VIEWER,
    "POST reports/{reports}/correct/": (ANALYST, {"match": "{row}", "window": 0, "type": None}),
    "GET reports/comparison/?report={reports}": VIEWER,
    "POST reels/": (ANALYST, {"match": "{matches}"}),
    "PATCH reels/{reels}/": (ANALYST, {"clips": [{"match": "{matches}", "start": 0, "end": 5}]}),
    "DELETE reels/{reels}/": ANALYST,
    "POST reels/{reels}/render/": ANALYST,
    "GET reels/{reels}/file/": VIEWER,
    "GET reels/{reels}/timeline/?format=csv": VIEWER,
    "GET renders/{renders}/file/": VIEWER,
    "POST links/": (ANALYST, {"reel": "{reels}"}),
    "DELETE links/{links}/": ANALYST,
    "POST jobs/{jobs}/cancel/": ANALYST,
    "POST jobs/{jobs}/retry/": ANALYST,
    "POST webhooks/": (ADMIN, {"team": "{teams}", "url": "https://example.org/"}),
    "PATCH webhooks/{webhooks}/": ADMIN,
    "DELETE webhooks/{webhooks}/": ADMIN,
    "POST webhooks/{webhooks}/ping/": ADMIN,
}
# What these are asked cannot be done to the rows at hand, by anyone. Whoever may ask is told why.
IMPOSSIBLE = (
    "POST parts/{parts}/separate/",
    "POST stretches/{stretches}/finish/",
    "DELETE datasets/",
    "DELETE runs/",
    "DELETE reports/",
)
HOLD_SECRETS = ("invitations", "links", "webhooks")


def filled(template, ids):
    if isinstance(template, dict):
        return {name: filled(value, ids) for name, value in template.items()}
    if isinstance(template, list):
        return [filled(each, ids) for each in template]
    return template.format_map(ids) if isinstance(template, str) else template


@pytest.fixture
def world(team, fill, ids_of, short_clip):
    class World:
        rivals = Team.objects.create(slug="secret-rivals", name="Secret rivals")
        theirs = fill(rivals, "Secret match")[1]
        uploader, ours = fill(team, "Our match")
        ids, their_ids = (
            ids_of(each) | {name: str(each[name]) for name in ("row", "other", "section")} for each in (ours, theirs)
        )

        def ask(self, client, operation, body_ids=None):
            """Make a request and undo whatever it did."""
            with transaction.atomic():
                upload = start_upload(team, self.uploader.user, file_name="a.mp4", size=9, details={})
                method, path = filled(operation, self.ids | {"uploads": upload.id}).split()
                needed = OPERATIONS.get(operation)
                body = filled(needed[1], body_ids or self.ids) if isinstance(needed, tuple) else {}
                url, team_slug = f"/api/v1/{path}", (body_ids or self.ids)["teams"]
                if path.startswith("uploads") and method != "GET":
                    tus = {"Tus-Resumable": "1.0.0", "Upload-Length": "9", "Upload-Offset": "0"}
                    tus["Upload-Metadata"] = tus_metadata(filename="a.mp4", team=team_slug)
                    reply = client.generic(method, url, b"x", "application/offset+octet-stream", headers=tus)
                elif operation in ("POST matches/", "POST imports/"):
                    with short_clip.open("rb") as file:
                        labels = SimpleUploadedFile("clip.txt", b"1\t2\tGoal\n")
                        reply = client.post(url, {"team": team_slug, "file": file if "matches" in path else labels})
                else:
                    reply = client.generic(method, url, "" if method == "GET" else json.dumps(body), "application/json")
                transaction.set_rollback(True)
            return reply

    return World()


def role_for(operation):
    needed = OPERATIONS[operation]
    return needed[0] if isinstance(needed, tuple) else needed


def is_refused(reply):
    if reply.status_code != 400:
        return reply.status_code in (401, 403, 404)
    return all(error["code"] == "not_found" or error["field"] in ("team", "report") for error in reply.json()["errors"])


def test_every_operation_is_classified():
    described = Client().get("/api/v1/schema/").json()["paths"]
    offered = {
        f"{method.upper()} {re.sub(r'{.*?}', '*', path.removeprefix('/api/v1/'))}"
        for path in described
        for method in described[path]
    }
    classified = {
        re.sub(r"{.*?}", "*", each.partition("?")[0]) for each in (*OPERATIONS, *(f"GET {name}/" for name in LISTS))
    }
    assert offered == classified
    routes = get_resolver().namespace_dict["api"][1].url_patterns
    assert len(routes) == len(described) + len(("schema", "docs", "unknown"))


def test_each_role_reaches_just_what_it_should(team, world, api_as, sign_in):
    fan, viewer = {ANYONE, FAN}, {ANYONE, FAN, VIEWER}
    analyst, admin = viewer | {ANALYST}, viewer | {ANALYST, ADMIN}
    people = [
        ("no token", Client(), set()),
        ("signed in, with no token", sign_in(team, ADMIN), set()),
        ("no team", api_as(None, None), {ANYONE}),
        ("rival admin", api_as(world.rivals, ADMIN), {ANYONE}),
        ("fan", api_as(team, FAN), fan),
        ("holder", api_as(None, None, world.uploader.holder.user), fan | {HOLDER}),
        ("viewer", api_as(team, VIEWER), viewer),
        ("analyst", api_as(team, ANALYST), analyst),
        ("uploader", api_as(None, None, world.uploader.user), analyst | {UPLOADER}),
        ("admin", api_as(team, ADMIN), admin),
        ("site admin", api_as(None, None, sign_in(None, None, is_superuser=True).user), admin | {SITE_ADMIN}),
    ]
    wrong = []
    for who, client, rights in people:
        for operation in OPERATIONS:
            reply, may = world.ask(client, operation), role_for(operation) in rights
            expected_status = 400 if operation.startswith(IMPOSSIBLE) else 399
            is_right = not is_refused(reply) and reply.status_code <= expected_status if may else is_refused(reply)
            if not is_right or (not rights and reply.status_code != 401) or b"ecret " in reply.getvalue():
                wrong.append((who, operation, reply.status_code, reply.getvalue()[:150]))
        for name, role in LISTS.items() if rights else ():
            text = world.ask(client, f"GET {name}/?limit=500").text
            ours, theirs = (ids.get(name, ids["parts"]) in text for ids in (world.ids, world.their_ids))
            may_see_theirs = who in ("rival admin", "site admin") and role not in (HOLDER, UPLOADER)
            if (ours, theirs) != (role in rights, may_see_theirs):
                wrong.append((who, name, ours, theirs))
    assert wrong == []


def test_another_teams_ids_find_nothing_in_filters_and_are_refused_in_bodies(world, api):
    named = {"team": "teams", "match": "matches", "type": "event-types", "dataset": "datasets", "model": "models"}
    named |= {"reel": "reels", "webhook": "webhooks", "usable_by": "teams"}
    described, tried = Client().get("/api/v1/schema/").json()["paths"], 0
    for name in LISTS:
        for parameter in described[f"/api/v1/{name}/"]["get"]["parameters"]:
            if resource := named.get(parameter["name"]):
                assert api.read(f"{name}/?{parameter['name']}={world.their_ids[resource]}")["results"] == []
                tried += 1
    for operation, needed in OPERATIONS.items():
        for name in set(re.findall(r'"{([a-z-]+)}"', json.dumps(needed))):
            reply = world.ask(api, operation, world.ids | {name: world.their_ids[name]})
            assert (reply.status_code, b"Secret" in reply.content) == (400, False), (operation, name)
            tried += 1
    assert tried > 50


def test_a_read_only_token_reads_all_but_secrets_and_changes_nothing(world, api_as, sign_in):
    client = api_as(None, None, sign_in(None, None, is_superuser=True).user, is_read_only=True)
    for operation in OPERATIONS:
        if role_for(operation) not in (HOLDER, UPLOADER) or not operation.startswith("GET"):
            may = operation.startswith("GET") and not operation[4:].startswith(HOLD_SECRETS)
            assert world.ask(client, operation).status_code == (200 if may else 403), operation
