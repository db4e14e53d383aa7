import pytest
from django.core.cache import caches
from django.test import Client

from apps.accounts.models import Role
from apps.accounts.tokens import issue_token


class Api(Client):
    def __init__(self, user, **options):
        self.user, self.token = user, issue_token(user, name="Tests", **options)
        super().__init__(headers={"Authorization": f"Bearer {self.token}"})

    def ask(self, method, path, body=None, **headers):
        sent = {} if body is None else {"data": body, "content_type": "application/json"}
        return getattr(self, method.lower())(f"/api/v1/{path}", **sent, headers=headers)

    def read(self, path):
        reply = self.ask("GET", path)
        assert reply.status_code == 200, reply.text
        return reply.json()


@pytest.fixture
def api_as(sign_in):
    caches["passing"].clear()
    return lambda team, role, user=None, **options: Api(user or sign_in(team, role).user, **options)


@pytest.fixture
def api(api_as, team):
    return api_as(team, Role.ADMIN)


@pytest.fixture
def ids_of():
    def by_resource(arguments):
        """Return the id of one row of each resource, from what `fill` made."""
        names = {"members": "membership", "event-types": "type", "matches": "match", "stretches": "assignment"}
        names |= {"deliveries": "delivery"}
        others = ("invitation", "token", "part", "import", "dataset", "run", "model", "report", "reel", "render")
        names |= {f"{name}s": name for name in (*others, "link", "job", "webhook", "mark", "event")}
        return {"teams": arguments["slug"]} | {path: str(arguments[f"{name}_id"]) for path, name in names.items()}

    return by_resource
