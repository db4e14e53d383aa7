"""Every message here goes to a receiver on loopback that the test starts, and names are looked up by a stub."""

import http.server
import json
import threading
import time
from ipaddress import ip_address, ip_network

import pytest
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from apps.highlights.editing import quick_reel
from apps.jobs import posting, webhooks
from apps.jobs.models import Delivery, Webhook, WebhookEvent
from workers.runner import run_in_foreground


class Receiver(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((self.path, dict(self.headers), body))
        while self.server.status is None and not self.server.is_over:
            self.wfile.write(b"H")
            time.sleep(0.05)
        self.send_response(self.server.status or 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(settings, monkeypatch):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.status, server.looked_up, server.is_over = [], 204, [], False
        server.handle_error = lambda *_: None
        monkeypatch.setattr(posting, "resolve", lambda host, _: server.looked_up.append(host) or ["127.0.0.1"])
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.is_over = True
        server.shutdown()


@pytest.fixture
def webhook(team, receiver):
    url = f"http://receiver.test:{receiver.server_port}/hook?a=1"
    return Webhook.objects.create(team=team, url=url, events=WebhookEvent.values)


def send_due(*, skip_waiting=False):
    if skip_waiting:
        Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    for delivery_id in webhooks.claim_due(10):
        webhooks.deliver(delivery_id)


def announce(team):
    webhooks.announce(team, WebhookEvent.REEL_READY, reel="any")
    send_due()
    return Delivery.objects.get()


def test_each_event_arrives_signed(team, webhook, receiver, label_matches, train, admin):
    Webhook.objects.create(team=team, url=webhook.url, events=["reel.ready"], is_active=False)
    match, *_ = label_matches(team, 3)
    run, reel = train(team), quick_reel(match, length_seconds=30, min_score=0.5, by=admin.user)
    run_in_foreground(reel.pending.job)
    send_due()
    messages = [Verifier(webhook.secret).verify(body, headers) for _, headers, body in receiver.received]
    assert [each["type"] for each in messages] == ["match.analysed"] * 3 + ["model.trained", "reel.ready"]
    assert [messages[0]["data"], messages[3]["data"]["model"]] == [
        {"team": team.slug, "match": str(match.id)},
        str(run.model_id),
    ]
    assert {each.status for each in Delivery.objects.all()} == {"delivered"}
    assert "HTTP 204" in admin.get(f"/teams/{team.slug}/webhooks/").text


def test_a_failure_is_tried_again_later_and_later_under_one_id_and_then_given_up(team, webhook, receiver):
    receiver.status = 500
    announce(team)
    send_due()
    assert len(receiver.received) == 1
    waits = []
    while due_at := Delivery.objects.get().due_at:
        waits.append(round((due_at - timezone.now()).total_seconds(), -1))
        send_due(skip_waiting=True)
    assert (waits[1:5], Delivery.objects.get().status) == ([60, 300, 1800, 7200], "failed")
    assert [attempt["status"] for attempt in Delivery.objects.get().attempts] == [500] * 9
    assert len({(headers["webhook-id"], json.loads(body)["timestamp"]) for _, headers, body in receiver.received}) == 1


def test_a_redirect_is_not_followed_and_gone_switches_the_webhook_off(team, webhook, receiver):
    receiver.status = 307
    assert announce(team).status == "waiting"
    receiver.status = 410
    send_due(skip_waiting=True)
    assert [path for path, _, _ in receiver.received] == ["/hook?a=1"] * 2
    assert (Delivery.objects.get().status, Webhook.objects.get().is_active) == ("failed", False)


def test_the_address_that_was_checked_is_the_one_used(team, webhook, receiver):
    """No real resolver knows the name, so the message can have arrived only by the one stubbed answer."""
    assert announce(team).status == "delivered"
    assert (receiver.looked_up, receiver.received[0][1]["Host"]) == (
        ["receiver.test"],
        f"receiver.test:{receiver.server_port}",
    )


def test_loopback_is_refused_unless_the_operator_allows_it(team, webhook, receiver, settings, admin):
    settings.WEBHOOK_NETWORKS = []
    assert "SADC_WEBHOOK_NETWORKS" in announce(team).attempts[0]["error"]
    for url in (
        f"http://127.0.0.1:{receiver.server_port}/",
        "http://localhost/",
        "ftp://receiver.test/",
        "http://a:b@receiver.test/",
    ):
        assert "errorlist" in admin.post(f"/teams/{team.slug}/webhooks/", {"url": url, "events": "reel.ready"}).text
    assert (receiver.received, Webhook.objects.count()) == ([], 1)


def test_which_addresses_count_as_private():
    private = "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.1.1 0.0.0.0 224.0.0.1 ::1 fd00::1 fe80::1 fec0::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::a00:1"
    assert not [each for each in f"{private} {wrapped}".split() if posting.is_allowed(ip_address(each))]
    assert all(posting.is_allowed(ip_address(each)) for each in ("93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"))


def test_a_receiver_that_drips_is_cut_off(team, webhook, receiver, monkeypatch):
    monkeypatch.setattr(posting, "TIME_LIMIT_SECONDS", 0.3)
    receiver.status = None
    assert "no HTTP answer" in announce(team).attempts[0]["error"]
