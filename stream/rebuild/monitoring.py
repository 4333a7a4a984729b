"""A rebuild's outcome as metrics, and in the log."""

import logging

import msgspec
from prometheus_client import CollectorRegistry, Counter, Gauge

from stream.rebuild.outcome import RESULTS, Outcome

log = logging.getLogger(__name__)


class Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(f"sectorwire_rebuild_{name}", text, labels, registry=registry)

        self.rebuilds = Counter(
            "sectorwire_rebuilds_total", "Rebuilds, by result.", ["result"], registry=registry
        )
        for result in RESULTS:
            self.rebuilds.labels(result)
        self._success = gauge("last_success_timestamp_seconds", "When a rebuild last ran to its end.")
        self._success.set_to_current_time()
        self._duration = gauge("duration_seconds", "How long the last rebuild took.")
        self._verdict = gauge("gate_passed", "The last verdict, with its reason.", "reason")
        self._f1 = gauge("gate_f1", "Micro-F1 at the last verdict.", "articles", "model")
        self._swing = gauge(
            "gate_swing", "The share of recent articles that the last candidate tags otherwise."
        )
        self._changed = gauge("companies", "Companies that the last candidate changes.", "change")
        self.set_aside = gauge("set_aside_batches", "Batches of labels that are set aside.")

    def record(self, outcome: Outcome) -> None:
        self.rebuilds.labels(outcome.result).inc()
        self._success.set_to_current_time()
        self._duration.set(outcome.seconds)
        if not (verdict := outcome.verdict):
            return
        self._verdict.clear()
        self._verdict.labels(verdict.reason).set(verdict.passed)
        self._swing.set(verdict.figures.swing or 0)
        self._f1.clear()
        for articles in ("anchor", "held_out"):
            for model, prefix in (("candidate", ""), ("best", "best_")):
                if (value := getattr(verdict.figures, f"{prefix}{articles}_f1")) is not None:
                    self._f1.labels(articles, model).set(value)
        for change in ("new", "moved", "dropped"):
            self._changed.labels(change).set(len(getattr(outcome.changes, f"{change}_companies")))


def log_outcome(outcome: Outcome) -> None:
    for aside in outcome.set_aside:
        log.warning("set aside a batch of labels", extra=msgspec.structs.asdict(aside))
    figures = msgspec.structs.asdict(outcome.verdict.figures) if outcome.verdict else {}
    fields = {
        "result": outcome.result,
        "model": outcome.version,
        "live": outcome.live,
        "seconds": outcome.seconds,
    }
    fields |= {"new_companies": len(outcome.changes.new_companies), **outcome.counts, **figures}
    log.log(
        logging.WARNING if outcome.result == "refused" else logging.INFO,
        "rebuild %s: %s",
        outcome.result,
        outcome.reason,
        extra={name: value for name, value in fields.items() if value is not None},
    )
