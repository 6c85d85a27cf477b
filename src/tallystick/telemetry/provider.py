"""Making a tracer provider with OpenTelemetry's SDK, which the `otel` extra installs."""

import sys

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter, SpanExporter

from tallystick.core.errors import UsageError
from tallystick.telemetry.environment import otlp_setting

_EXPORT_SECONDS = 2
"""A command waits for its spans before it exits, so a dead collector must not delay it long."""


def make_provider(exporters: set[str]) -> TracerProvider:
    try:
        # A processor starts a thread, so none is made until every exporter is known to be good.
        made = [_exporter(name) for name in exporters]
        processors = [BatchSpanProcessor(exporter) for exporter in made]
    except (ValueError, RuntimeError) as error:
        raise UsageError(f"an OTEL_ setting is wrong: {error}") from error
    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "tallystick"}))
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    for processor in processors:
        provider.add_span_processor(processor)
    return provider


def _exporter(name: str) -> SpanExporter:
    if name == "console":
        return ConsoleSpanExporter(out=sys.stderr)
    if name != "otlp":
        raise UsageError(f"OTEL_TRACES_EXPORTER must be otlp, console or none, not {name!r}")
    if otlp_setting("PROTOCOL") == "grpc":
        raise UsageError("they can be sent by http/protobuf, but the protocol is set to grpc")

    return OTLPSpanExporter(timeout=None if otlp_setting("TIMEOUT") else _EXPORT_SECONDS)
