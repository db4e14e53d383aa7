"""The operations page's figures, for Prometheus."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from apps.operations.status import SiteStatus, site_status


@login_not_required
@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token.strip(), settings.METRICS_TOKEN):
        message = "Send the header Authorization: Bearer, with the value of SADC_METRICS_TOKEN."
        return HttpResponse(message, "text/plain", 401, headers={"WWW-Authenticate": 'Bearer realm="SADC metrics"'})
    encode, content_type = choose_encoder(request.headers.get("Accept", ""))
    return HttpResponse(encode(_Gauges(site_status())), content_type)


def _gauge(name: str, about: str, labels: Sequence[str], rows: Iterable[Sequence[object]]) -> GaugeMetricFamily:
    """Each row holds the labels' values and then the figure, which is left out if it is None."""
    gauge = GaugeMetricFamily(f"sadc_{name}", about, labels=labels)
    for *values, figure in rows:
        if isinstance(figure, int | float):
            gauge.add_metric(list(map(str, values)), figure)
    return gauge


@dataclass(frozen=True)
class _Gauges(Collector):
    status: SiteStatus

    def collect(self) -> Iterator[GaugeMetricFamily]:
        status = self.status
        jobs = [(q.name, state, getattr(q, state)) for q in status.queues for state in ("waiting", "running", "failed")]
        yield _gauge("jobs", "Jobs that are waiting, running or have failed.", ["queue", "state"], jobs)
        waits = [(queue.name, queue.oldest_wait_seconds) for queue in status.queues]
        yield _gauge("oldest_wait_seconds", "Age of the oldest waiting job.", ["queue"], waits)
        yield _gauge("workers", "Workers that are alive.", ["queue"], [(q.name, q.workers) for q in status.queues])
        yield _gauge("sweeper_up", "Whether a sweeper is alive.", [], [[status.has_sweeper]])

        processes = [(m.name, state, len(getattr(m, state))) for m in status.machines for state in ("alive", "missing")]
        yield _gauge("processes", "Web servers, workers and sweepers.", ["machine", "state"], processes)
        sizes = [(machine.name, machine.disk_bytes) for machine in status.machines]
        yield _gauge("disk_bytes", "Size of the disk that holds the data folder.", ["machine"], sizes)
        free = [(machine.name, machine.free_bytes) for machine in status.machines]
        yield _gauge("disk_free_bytes", "Free space on that disk.", ["machine"], free)

        yield _gauge("store_free_bytes", "Free space for files. Absent with S3.", [], [[status.store_free_bytes]])
        used = [(each.team.slug, each.used_bytes) for each in status.teams]
        yield _gauge("team_used_bytes", "Recordings and unfinished uploads.", ["team"], used)
        quotas = [(each.team.slug, each.quota_bytes) for each in status.teams]
        yield _gauge("team_quota_bytes", "The quota, if the team has one.", ["team"], quotas)
        uploads = [("under_way", status.uploads_under_way), ("paused", status.uploads_paused)]
        yield _gauge("uploads", "Unfinished uploads.", ["state"], uploads)
        yield _gauge("upload_remaining_bytes", "Still to come of those under way.", [], [[status.upload_bytes_to_come]])
        yield _gauge("files_to_delete", "Files and folders waiting to be deleted.", [], [[status.files_to_delete]])
