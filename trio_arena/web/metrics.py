"""Prometheus metrics. The counts are the hall's and the supervisor's, read at each scrape."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import trio
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from trio_arena.net.connection import Ending
from trio_arena.server.context import ServerContext

_TICK_SECONDS = 0.1
_LAG_BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_DROPPED = (Ending.IDLE, Ending.TOO_LONG, Ending.BACKLOG, Ending.FULL, Ending.FAILED)


class _ErrorCount(logging.Handler):
    """Every error boundary logs what it catches, so the log is the one place to count them."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


class Metrics(Collector):
    def __init__(self, context: ServerContext, services: Sequence[str]) -> None:
        self._context = context
        # A series that exists from the start gives a true rate for its first event.
        self._zeros = dict.fromkeys(services, 0)
        self._errors = _ErrorCount(logging.ERROR)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        self._lag = Histogram(
            "trio_arena_event_loop_lag_seconds",
            "How late a timer fires.",
            buckets=_LAG_BUCKETS,
            registry=self._registry,
        )

    async def measure(self) -> None:
        """Count errors and time the event loop, until cancelled."""
        logger = logging.getLogger("trio_arena")
        logger.addHandler(self._errors)
        try:
            while True:
                due = time.perf_counter() + _TICK_SECONDS  # a server's own clock hides stalls
                await trio.sleep(_TICK_SECONDS)
                self._lag.observe(max(0, time.perf_counter() - due))
        finally:
            logger.removeHandler(self._errors)

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        hall, supervisor = self._context.hall, self._context.supervisor
        rooms = Counter(room.options.system for room in hall.rooms.values())
        gauge, counter = GaugeMetricFamily, CounterMetricFamily
        yield self._by_service(gauge, "connections", "Open connections.", supervisor.connections)
        yield self._by_service(gauge, "rooms", "Rooms that wait or play.", rooms)
        yield self._by_service(counter, "moves", "Moves made.", hall.moves)
        yield gauge("trio_arena_bot_seats", "Seats that bots hold.", hall.bot_seats)
        yield counter("trio_arena_errors", "Errors in the server.", self._errors.count)
        dropped = counter(
            "trio_arena_dropped_clients",
            "Clients that the server closed against their will.",
            labels=("service", "cause"),
        )
        for service in self._zeros:
            for ending in _DROPPED:
                count = supervisor.endings[service, ending]
                dropped.add_metric((service, ending.name.lower()), count)
        yield dropped

    def _by_service(
        self,
        kind: type[GaugeMetricFamily | CounterMetricFamily],
        name: str,
        about: str,
        counts: Mapping[str, int],
    ) -> Metric:
        family = kind(f"trio_arena_{name}", about, labels=("service",))
        for service, count in {**self._zeros, **counts}.items():
            family.add_metric((service,), count)
        return family
