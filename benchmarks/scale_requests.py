"""The requests that `scale` times: each route that answers GET, on the team's largest rows, and the heavy changes."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from django.core.files.base import ContentFile
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from apps.accounts.models import User
from apps.accounts.tokens import issue_token
from apps.annotations.importing.services import current_plan, draft_import
from apps.annotations.labelling import note_change
from apps.annotations.models import Assignment, Event, LabelImport, Mark
from apps.highlights.clips import clips_of
from apps.highlights.models import Reel, ShareLink
from apps.jobs.models import Delivery
from apps.matches.models import Match
from apps.training.models import Report


@dataclass
class Asked:
    name: str
    client: Client
    url: str
    # With a body it is a POST, and whatever it does is undone. So is what `prepare` does.
    body: dict | None = None
    is_json: bool = False
    prepare: Callable[[], object] | None = None
    may_be_refused: bool = field(default=False, kw_only=True)

    def send(self):
        if self.body is None:
            return self.client.get(self.url)
        if self.is_json:
            return self.client.post(self.url, json.dumps(self.body, default=str), "application/json")
        return self.client.post(self.url, self.body)


def _routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _routes(entry, f"{entry.namespace}:" if entry.namespace else prefix)
        elif entry.name:
            yield prefix + entry.name, list(entry.pattern.regex.groupindex)


def _client(user):
    user.tokens.all().delete()
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {issue_token(user, name='scale')}"})
    # As a browser asks, and its player for a file.
    client.defaults |= {"HTTP_ACCEPT_ENCODING": "gzip", "HTTP_RANGE": "bytes=0-4000000"}
    client.force_login(user)
    return client


class Requests:
    def __init__(self):
        self.match = match = Match.objects.filter(labelling__is_open=True).order_by("-duration", "created_at")[0]
        held = Assignment.objects.filter(stretch__part__match=match).order_by("stretch__start", "user__name")[0]
        admin, link, delivery = (
            User.objects.get(email="admin@example.org"),
            ShareLink.objects.get(),
            Delivery.objects.get(),
        )
        self.admin_user, self.admin, self.fan = admin, _client(admin), _client(held.user)
        self.site_admin = _client(
            User.objects.get_or_create(email="site@example.org", is_superuser=True, is_staff=True)[0]
        )
        self.report, self.fine_report = (Report.objects.filter(window_seconds=each)[0] for each in (60, 2))
        self.reel, part = Reel.objects.get(title="Season"), match.parts.get()
        rows = {
            **{"match": match, "part": part, "job": match.job, "assignment": held, "stretch": held},
            **{"reel": self.reel, "render": link.reel.finished, "link": link, "import": self.draft},
            **{"report": self.report, "dataset": self.report.dataset, "model": self.report.model},
            **{"run": self.report.model.run, "webhook": delivery.webhook, "delivery": delivery},
            **dict.fromkeys(("member", "membership"), admin.memberships.get()),
            **dict.fromkeys(("type", "event-type"), match.team.event_types.all()[0]),
            **{"invitation": match.team.invitations.get(), "token": admin.tokens.get()},
            **{"mark": Mark.objects.filter(part=part)[0], "event": Event.objects.filter(match=match).agreed()[0]},
        }
        self.ids = {name: row.pk for name, row in rows.items()} | {"team": match.team.slug}
        self.arguments = {f"{name}_id": value for name, value in self.ids.items()} | {
            **{"slug": match.team.slug, "token": link.token, "name": "precision-recall", "key": "fcpxml"},
            **{
                "version": "any",
                "level": 0,
                "index": 0,
                "uidb36": "1",
                "app_label": "accounts",
                "content_type_id": 0,
                "object_id": match.team_id,
            },
        }
        self.routes = dict(_routes(get_resolver()))

    @property
    def draft(self):
        return LabelImport.objects.get(file_name="draft.csv")

    def _read_draft(self):
        current_plan(self.draft)

    def url(self, route, query="", **changes):
        resource = max((name for name in self.ids if route.startswith(f"api:{name}-")), key=len, default=None)
        known = self.arguments | ({"id": self.ids[resource]} if resource else {}) | changes
        arguments = {name: known.get(name, uuid.uuid4()) for name in self.routes[route]}
        return reverse(route, kwargs=arguments) + (f"?{query}" if query else "")

    def reads(self):
        """Routes that take no GET, or need a row that the team lacks, are refused and then left out."""
        for route in self.routes:
            client = self.site_admin if route.startswith(("admin:", "new_team")) else self.admin
            client = self.fan if route in ("stretch", "api:stretch-detail", "api:stretch-list") else client
            yield Asked(route, client, self.url(route), may_be_refused=True)
        compared = "&".join(f"report={each.id}" for each in Report.objects.filter(window_seconds=60))
        for route, query in (
            *(("matches", query) for query in ("q=round+9", "page=4")),
            *(("events", query) for query in ("page=150", "words=nothing", "season=0")),
            *((route, "format=csv") for route in ("export_match", "export_team", "api:match-labels")),
            *(("offered_clips", query) for query in ("season=0", "source=events&words=none", f"match={self.match.id}")),
            ("report", "cell=fp&threshold=0.3"),
            ("live_curves", "epochs=1"),
            ("api:reel-timeline", "format=fcpxml"),
            ("api:report-comparison", compared),
            *((f"api:{name}-list", "limit=500") for name in ("match", "event", "mark", "reel")),
        ):
            shown = query.partition("=")[0] if len(query) > 30 else query
            yield Asked(f"{route}?{shown}", self.admin, self.url(route, query))
        for route in ("report", "report_figure", "window_table", "api:report-figures"):
            fine = self.url(route, report_id=self.fine_report.id, id=self.fine_report.id)
            yield Asked(f"{route}, 2 s windows", self.admin, fine)
        yield Asked("import, once its file is read", self.admin, self.url("import"), prepare=self._read_draft)
        for route in ("fan_home", "review", "api:match-list", "api:mark-list"):
            yield Asked(f"{route}, as a fan", self.fan, self.url(route))

    def changes(self):
        match, ids = self.match, self.ids
        for route in ("match", "adjudication_state", "models", "report"):
            yield Asked(f"{route}, with a vote due", self.admin, self.url(route), prepare=lambda: note_change(match))
        small = LabelImport.objects.filter(file_name="small.txt").first() or draft_import(
            match.team, ContentFile(b"1\t2\tGoal\n", "small.txt"), by=self.admin_user
        )
        yield Asked("POST import, of one row", self.admin, self.url("import", import_id=small.id), {"covers": "rows"})
        yield Asked("POST next_stretch", self.fan, self.url("next_stretch"), {})
        marks = [
            {"id": uuid.uuid4(), "version": 1, "type": ids["type"], "time": at, "start": at, "end": at}
            for at in range(200)
        ]
        clips = [{"match": each.match.id, "start": each.start, "end": each.end} for each in clips_of(self.reel)]
        for name, route, body in (
            ("save_match_work, 1 mark", "save_match_work", {"marks": marks[:1], "watched": [[0, 9]]}),
            ("save_match_work, 200 marks", "save_match_work", {"marks": marks}),
            ("decide", "decide", {"action": "reject", "id": ids["event"]}),
            ("save_reel", "save_reel", {"version": 0, "clips": clips}),
            ("correct_label", "correct_label", {"row": self.report.rows.all()[0].id, "window": 3, "type": ids["type"]}),
        ):
            yield Asked(f"POST {name}", self.admin, self.url(route), body, is_json=True)
        url, choices = self.url("api:import-preview"), {"types": {"Throw-in": "out"}}
        yield Asked("POST api:import-preview", self.admin, url, choices, is_json=True, prepare=self._read_draft)
        for route, body in (
            ("import", {"covers": "rows"}),
            ("train", {}),
            ("test_model", {}),
            ("save_split", {"freeze": ""}),
            ("pack_dataset", {"recipe": "mfcc"}),
            ("make_reel", {"length_seconds": 180, "min_score": 0.5}),
            ("new_reel", {"season": "0", "length_seconds": 1800}),
            ("render_reel", {}),
            ("delete_match", {}),
        ):
            yield Asked(f"POST {route}", self.admin, self.url(route), body)
        applied = self.url("remove_import", import_id=LabelImport.objects.get(is_applied=True).id)
        yield Asked("POST remove_import", self.admin, applied, {})
