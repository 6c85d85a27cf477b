"""The options that a run starts from, before a front end's own flags or arguments."""

from tallystick.core.events import Options
from tallystick.core.script_options import DEFAULT_SECONDS
from tallystick.runtime.models import absolute_model
from tallystick.settings import Settings


def options_from(settings: Settings, *, files: bool = True, max_steps: int = 40) -> Options:
    """`max_steps` applies unless the settings give a cap."""
    return Options(
        model=absolute_model(settings.model),
        max_steps=settings.max_steps or max_steps,
        web=settings.tavily_api_key is not None,
        files=files,
        timeout=settings.script_seconds or DEFAULT_SECONDS,
    )
