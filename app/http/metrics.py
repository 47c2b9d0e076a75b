"""Prometheus metrics. No label holds a tenant, a user or their words."""

import os
from collections import Counter
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, generate_latest, multiprocess
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ...schemas.reasons import REASONS
from .. import calls
from ..backend import Backend

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The variable that names where web workers pool their request timings."""
CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BUCKETS = 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60


class Metrics(Collector):
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._registry = CollectorRegistry()
        self._registry.register(self)
        pooled = SHARED_FOLDER in os.environ
        if pooled:
            multiprocess.MultiProcessCollector(self._registry)
        self._seconds = Histogram(
            "memweir_request_seconds",
            "The time to answer a request.",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=None if pooled else self._registry,
        )

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._seconds.labels(route, status).observe(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        """These come from the stores, so every worker gives the same and restarts lose none."""
        status = self._backend.call(calls.Status())
        lag = GaugeMetricFamily("memweir_lag_records", "Records yet to take.", labels=["stage"])
        for stage, records in status.lag.items():
            lag.add_metric([stage], records)
        stored = GaugeMetricFamily("memweir_stored", "What the stores hold.", labels=["what"])
        for what, count in status.counts.items():
            stored.add_metric([what], count)
        # Every reason starts at zero, or `increase` would miss its first decision.
        totals = Counter({(reason.outcome, code): 0 for code, reason in REASONS.items()})
        for row in self._backend.call(calls.Outcomes()):
            totals[row.outcome, row.reason] += row.count
        decisions = CounterMetricFamily(
            "memweir_decisions", "Decisions on the log.", labels=["outcome", "reason"]
        )
        for labels, count in sorted(totals.items()):
            decisions.add_metric(labels, count)
        yield from (lag, stored, decisions)
        yield GaugeMetricFamily("memweir_dead_letters", "Dead letters held.", status.dead_letters)
        yield GaugeMetricFamily("memweir_problems", "Problems in status.", len(status.problems))
