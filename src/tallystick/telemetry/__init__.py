"""OpenTelemetry spans, sent only where the user says. Nothing of it is imported while it is off."""
