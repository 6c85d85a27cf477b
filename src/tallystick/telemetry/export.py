"""Finding out whether spans are wanted, and where they go, by OpenTelemetry's own settings."""

import os
import sys
from typing import TYPE_CHECKING

from tallystick.core.errors import UsageError

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SpanExporter
    from opentelemetry.trace import Tracer

_EXPORT_SECONDS = 2
"""A command waits for its spans before it exits, so a dead collector must not cost it much."""


class Export:
    """A program's own tracer provider comes first. Otherwise one is made, and kept private."""

    def __init__(self) -> None:
        content = _setting("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")
        self.has_content = content in ("true", "span_only", "span_and_event")
        self._is_disabled = _setting("OTEL_SDK_DISABLED") == "true"
        exporter = _setting("OTEL_TRACES_EXPORTER") or ("otlp" if _otlp("ENDPOINT") else "none")
        self._exporters = set(exporter.replace(",", " ").split()) - {"none"}
        self._own: TracerProvider | None = None

    def tracer(self) -> "Tracer | None":
        """Raises `UsageError`, once, if the settings ask for what can't be done."""
        if self._is_disabled:
            return None
        # A program that has set a provider has imported this.
        if "opentelemetry.trace" in sys.modules:
            from opentelemetry.trace import ProxyTracerProvider, get_tracer_provider

            if not isinstance(provider := get_tracer_provider(), ProxyTracerProvider):
                return provider.get_tracer("tallystick")
        if exporters := self._exporters:
            self._exporters = set()
            self._own = _provider(exporters)
        return self._own.get_tracer("tallystick") if self._own else None

    def close(self) -> None:
        """It blocks, since an exiting interpreter would refuse it a thread."""
        if self._own:
            self._own.shutdown()


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def _otlp(name: str) -> str:
    return _setting(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or _setting(f"OTEL_EXPORTER_OTLP_{name}")


def _provider(exporters: set[str]) -> "TracerProvider":
    try:
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        processors = [BatchSpanProcessor(each) for each in [*map(_exporter, exporters)]]
    except ImportError as error:
        raise UsageError("Tallystick was installed without its `otel` extra") from error
    except (ValueError, RuntimeError) as error:
        raise UsageError(f"an OTEL_ setting is wrong: {error}") from error
    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "tallystick"}))
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    for processor in processors:
        provider.add_span_processor(processor)
    return provider


def _exporter(name: str) -> "SpanExporter":
    if name == "console":
        from opentelemetry.sdk.trace.export import ConsoleSpanExporter

        return ConsoleSpanExporter(out=sys.stderr)
    if name != "otlp":
        raise UsageError(f"OTEL_TRACES_EXPORTER must be otlp, console or none, not {name!r}")
    if _otlp("PROTOCOL") == "grpc":
        raise UsageError("they can be sent by http/protobuf, but the protocol is set to grpc")
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

    return OTLPSpanExporter(timeout=None if _otlp("TIMEOUT") else _EXPORT_SECONDS)
