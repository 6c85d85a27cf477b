"""The log of a long-lived process: one JSON object a line on stdout, naming the run."""

import json
import logging
import sys
from datetime import UTC, datetime

from tallystick.agent.run import Listener
from tallystick.core.events import (
    Event,
    ModelReplied,
    RunResumed,
    RunStarted,
    RunStopped,
    ToolFinished,
)
from tallystick.core.journal import Entry
from tallystick.core.model import Live, Notice, Retrying
from tallystick.core.redaction import Redactor
from tallystick.core.state import RunState
from tallystick.dispatch.metrics import Metrics
from tallystick.dispatch.unattended import current_run
from tallystick.settings import Settings

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}

_log = logging.getLogger("tallystick.run")


class JsonFormatter(logging.Formatter):
    """Formats a log record as JSON. The record's `extra` values become fields."""

    def __init__(self, redact: Redactor) -> None:
        super().__init__()
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "run_id": current_run.get(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps(
            {
                name: value if isinstance(value, int | float) else self._redact(str(value))
                for name, value in fields.items()
                if value is not None
            }
        )


def start_json_logs(settings: Settings) -> None:
    """`LOG_LEVEL` applies to Tallystick; libraries, whose debug lines quote data, only warn."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(JsonFormatter(Redactor(settings.secrets)))
    level = logging.getLevelNamesMapping()[settings.log_level or "INFO"]
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("tallystick").setLevel(level)


def logging_and_counting(metrics: Metrics) -> Listener:
    """The listener that a service and a worker both use to log and count their runs' events."""

    def observe(state: RunState, item: Entry | Live) -> None:
        event = item.event if isinstance(item, Entry) else item
        _log_event(state, event)
        metrics.count_event(state, event)

    return observe


def _log_event(state: RunState, event: Event | Live) -> None:
    """Goals, arguments, results and answers stay out of the log."""

    def log(level: int, message: str, **fields: object) -> None:
        _log.log(level, message, extra={"run_id": state.run_id, **fields})

    match event:
        case RunStarted(options=options, owner=owner):
            log(logging.INFO, "run started", model=options.model, user=owner)
        case RunResumed():
            log(logging.INFO, "run resumed")
        case ModelReplied():
            log(logging.DEBUG, "model replied", step=state.steps)
        case ToolFinished(tool=tool, outcome=outcome):
            log(logging.INFO, "call finished", tool=tool[:100], is_error=outcome.is_error)
        case RunStopped(status=status) as stopped:
            log(
                logging.WARNING if status == "failed" else logging.INFO,
                "run stopped",
                status=status,
                error=stopped.error,
                steps=state.steps,
                cost_usd=state.usage.cost_usd,
            )
        case Retrying(message=message, attempt=attempt):
            log(logging.WARNING, "asking the model again", cause=message, attempt=attempt)
        case Notice(message=message, progress=None | 0.0 | 1.0):
            log(logging.INFO, "notice", notice=message)
