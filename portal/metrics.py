"""Figures for Prometheus. They come from the database, so one address speaks for every worker."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from django.conf import settings
from django.db.models import Count, F, Max
from django.db.models.functions import Now
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from portal.jobs import workers
from portal.jobs.models import Job, Kind, Lane, State, Tally
from portal.jobs.tallies import BOUNDS, OUTCOMES
from portal.keeping.strays import failed_removals
from portal.watch.models import Arrival, Stage


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Jobs()) + generate_latest(Files()), CONTENT_TYPE_LATEST)


class Files(Collector):
    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "xvad_failed_removals",
            "Deleted files and folders that the disk or the bucket still holds",
            failed_removals().count(),
        )
        failed = Arrival.objects.filter(stage=Stage.FAILED, folder__isnull=False, scene__binned_at=None)
        yield GaugeMetricFamily(
            "xvad_watched_files_failed", "Files in watched folders that could not be taken", failed.count()
        )


class Jobs(Collector):
    def collect(self) -> Iterator[Metric]:
        ready, running = (
            jobs.order_by().values_list("lane")
            for jobs in (Job.objects.ready(), Job.objects.filter(state=State.RUNNING))
        )
        waits = {
            lane: wait.total_seconds() for lane, wait in ready.annotate(wait=Max(Now() - F("created_at")))
        }
        for name, meaning, by_lane in (
            ("queue_depth", "Jobs that wait only for a worker", dict(ready.annotate(Count("pk")))),
            ("queue_oldest_seconds", "The age of the oldest of them", waits),
            ("jobs_running", "Jobs that a worker has", dict(running.annotate(Count("pk")))),
        ):
            gauge = GaugeMetricFamily(f"xvad_{name}", meaning, labels=["queue"])
            for lane in Lane.values:
                gauge.add_metric([lane], by_lane.get(lane, 0))
            yield gauge
        yield GaugeMetricFamily("xvad_workers", "Workers that are alive", workers.alive().count())

        tallies = defaultdict(list)
        for tally in Tally.objects.all():
            tallies[tally.kind, tally.outcome].append(tally)
        ended = CounterMetricFamily("xvad_jobs", "Jobs and attempts that ended", labels=["kind", "outcome"])
        times = HistogramMetricFamily("xvad_job_seconds", "From first start to success", labels=["kind"])
        for kind in Kind.values:
            for outcome in OUTCOMES:
                ended.add_metric([kind, outcome], sum(tally.count for tally in tallies[kind, outcome]))
            own = tallies[kind, State.SUCCEEDED]
            counts = accumulate(sum(t.count for t in own if t.bucket == n) for n in range(len(BOUNDS) + 1))
            buckets = list(zip(map(floatToGoString, (*BOUNDS, math.inf)), counts, strict=True))
            times.add_metric([kind], buckets, sum(tally.seconds for tally in own))
        yield from (ended, times)
