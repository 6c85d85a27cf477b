"""OpenTelemetry spans, sent only where the user says. While off, the library is not imported."""
