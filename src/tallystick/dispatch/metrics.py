"""A service's or a worker's Prometheus metrics. No label names a user, a run or a file."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    start_http_server,
)

from tallystick.core.errors import UsageError
from tallystick.core.events import Event, ModelReplied, RunStopped, ToolFinished
from tallystick.core.messages import Usage
from tallystick.core.model import Live, Retrying
from tallystick.core.state import RunState

_SECONDS = (0.005, 0.025, 0.1, 0.5, 2, 10, 30, 120, 600)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, "tally", registry=registry)

        self.streams = Gauge("tally_open_streams", "Event streams being sent.", registry=registry)
        self.in_flight = Gauge("tally_runs_in_flight", "Runs that are running.", registry=registry)
        self._seconds = Histogram(
            "tally_http_request_seconds",
            "Time until a response has ended.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._requests = counter("http_requests", "Requests.", "method", "route", "status")
        self._runs = counter("runs", "Runs that stopped in this process.", "status")
        self._calls = counter("tool_calls", "Calls that finished.", "tool", "outcome")
        self._tokens = counter("tokens", "Tokens that models counted.", "direction")
        self._cost = counter("cost_usd", "What models with a known price cost.")
        self._retries = counter("model_retries", "Requests to a model that were sent again.")

    def serve(self, host: str, port: int) -> None:
        """Serves the metrics from a separate thread, until the process ends."""
        try:
            start_http_server(port, host, self.registry)
        except OSError as error:
            raise UsageError(f"can't serve metrics on {host}:{port}: {error.strerror}") from error

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_event(self, state: RunState, event: Event | Live) -> None:
        match event:
            case ModelReplied(reply=reply):
                self._spend(reply.usage)
            case ToolFinished(call_id=call_id, tool=tool, outcome=outcome):
                # A model can make up any number of names for tools that don't exist.
                name = tool if state.effects.get(call_id) else "(refused)"
                self._calls.labels(name, "error" if outcome.is_error else "ok").inc()
            case RunStopped(status=status, usage=usage):
                self._runs.labels(status).inc()
                self._spend(usage or Usage())
            case Retrying():
                self._retries.inc()

    def _spend(self, usage: Usage) -> None:
        self._tokens.labels("input").inc(max(0, usage.input_tokens))
        self._tokens.labels("output").inc(max(0, usage.output_tokens))
        self._cost.inc(max(0, usage.cost_usd or 0))
