"""Finding out whether spans are wanted, and where they go, by OpenTelemetry's own settings."""

import sys
from typing import TYPE_CHECKING

from tallystick.core.errors import UsageError
from tallystick.telemetry.environment import otlp_setting, setting

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.trace import Tracer


class Export:
    """Uses the host program's tracer provider if it has one, or else makes a private one."""

    def __init__(self) -> None:
        content = setting("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")
        self.has_content = content in ("true", "span_only", "span_and_event")
        self._is_disabled = setting("OTEL_SDK_DISABLED") == "true"
        exporter = setting("OTEL_TRACES_EXPORTER") or (
            "otlp" if otlp_setting("ENDPOINT") else "none"
        )
        self._exporters = set(exporter.replace(",", " ").split()) - {"none"}
        self._own: TracerProvider | None = None

    def tracer(self) -> "Tracer | None":
        """Raises `UsageError`, once, if the settings ask for what can't be done."""
        if self._is_disabled:
            return None
        # A program that has set a provider has already imported this module.
        if "opentelemetry.trace" in sys.modules:
            from opentelemetry.trace import ProxyTracerProvider, get_tracer_provider

            if not isinstance(provider := get_tracer_provider(), ProxyTracerProvider):
                return provider.get_tracer("tallystick")
        if exporters := self._exporters:
            self._exporters = set()
            try:
                from tallystick.telemetry.provider import make_provider
            except ImportError as error:
                raise UsageError("Tallystick was installed without its `otel` extra") from error
            self._own = make_provider(exporters)
        return self._own.get_tracer("tallystick") if self._own else None

    def close(self) -> None:
        """Blocks instead of using a thread, since an exiting interpreter refuses to start one."""
        if self._own:
            self._own.shutdown()
