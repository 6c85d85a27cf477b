"""Reading OpenTelemetry's own environment variables."""

import os


def setting(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def otlp_setting(name: str) -> str:
    return setting(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or setting(f"OTEL_EXPORTER_OTLP_{name}")
