"""`tally doctor`: the sandbox, the model and the settings in force, with keys hidden."""

import os
import re
import shutil
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from tallystick.cli.options import json_option, script_options, workspace_option
from tallystick.cli.setup import prepare, with_flags
from tallystick.cli.terminal import out, out_json
from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.core.redaction import Redactor
from tallystick.models.services import PRESETS
from tallystick.runtime.models import make_model, unused_keys
from tallystick.runtime.options import options_from
from tallystick.runtime.script_options import check_script_options
from tallystick.runtime.workspaces import TOO_BROAD
from tallystick.sandbox.detection import detect
from tallystick.sandbox.environment import inherited_environment
from tallystick.sandbox.interpreter import choose_interpreter
from tallystick.sandbox.limits import DEFAULT_LIMITS
from tallystick.sandbox.policy import is_system
from tallystick.sandbox.readable_paths import reach_of
from tallystick.sandbox.tiers import Sandbox
from tallystick.settings import Settings

_PROGRAMS = "git make pytest ruff uv node npm cargo go java ruby gcc"


@click.command("doctor")
@workspace_option
@json_option
@script_options
def command(workspace: str | None, as_json: bool, **flags: Any) -> None:
    """Show the sandbox and what it leaves open, the model, and the settings in force."""
    settings, chosen = prepare(workspace)
    redact, options = Redactor(settings.secrets), with_flags(options_from(settings), flags)
    check_script_options(options, settings)
    report: dict[str, Any] = {
        "workspace": redact(str(chosen.path)),
        "notice": None if chosen.files else TOO_BROAD,
        "sandbox": _sandbox(options),
        "scripts": _scripts(chosen.path, options, settings, redact),
        "model": {
            "name": redact(settings.model),
            "problem": _model_problem(settings, redact),
            "others": unused_keys(settings),
        },
        "settings": {
            name: None if value is None else redact(str(value))
            for name, value in _settings(settings).items()
        },
    }
    if as_json:
        out_json(report, indent=2)
    else:
        _print(report)


def _sandbox(options: Options) -> dict[str, Any]:
    sandbox = Sandbox("none", reason="--no-sandbox") if options.no_sandbox else detect()
    return {
        "tier": sandbox.tier,
        "mechanism": sandbox.mechanism,
        "landlock_abi": sandbox.abi or None,
        "reason": sandbox.reason or None,
        "leaves_open": sandbox.gaps,
    }


def _scripts(
    workspace: Path, options: Options, settings: Settings, redact: Redactor
) -> dict[str, Any]:
    interpreter = choose_interpreter(workspace, python=options.python)
    reach = reach_of(interpreter, workspace, options.for_scripts, has_neighbours=False)
    path = os.pathsep.join([str(interpreter.executable.parent), *reach.path])
    programs = {name: shutil.which(name, path=path) for name in _PROGRAMS.split()}
    readable = [
        each for each in dict.fromkeys((*reach.needs, *reach.allowed)) if not is_system(each)
    ]
    return {
        "python": redact(str(interpreter.executable)),
        "note": interpreter.note,
        "programs": {name: redact(found) for name, found in programs.items() if found},
        "readable": [
            redact(str(each))
            for each in sorted(readable, key=lambda path: (path.parent, path))
            if not any(map(each.parent.is_relative_to, [workspace, *readable]))
        ],
        "variables": [*inherited_environment(), *(n for n in options.env if n in os.environ)],
        "seconds": int(options.timeout) if options.timeout % 1 == 0 else options.timeout,
        "memory_mb": DEFAULT_LIMITS.memory >> 20,
        "processes": DEFAULT_LIMITS.processes,
        "output_chars": settings.max_chars,
    }


def _model_problem(settings: Settings, redact: Redactor) -> str | None:
    """The model's set-up error, if one can be found without a request or a download."""
    try:
        make_model(settings.model, settings)
    except UsageError as error:
        return redact(str(error))
    return None


def _settings(settings: Settings) -> dict[str, object]:
    secret = {
        "GEMINI_API_KEY": settings.gemini_api_key,
        "OPENAI_API_KEY": settings.openai_api_key,
        "TAVILY_API_KEY": settings.tavily_api_key,
        "API_KEY": settings.api_key,
        "TALLY_API_KEYS": settings.api_keys,
        "TALLY_DATABASE_URL": settings.database_url,
    }
    keys = {service.key_variable for service in PRESETS}
    secret |= {name: value for name, value in settings.presets.items() if name in keys}
    addresses = {name: url for name, url in settings.presets.items() if name not in secret}
    return {name: "set (hidden)" if value else None for name, value in secret.items()} | {
        "GOOGLE_GEMINI_BASE_URL": _without_credentials(settings.gemini_base_url),
        "OPENAI_BASE_URL": _without_credentials(settings.openai_base_url),
        "TAVILY_BASE_URL": _without_credentials(settings.tavily_base_url),
        **{name: _without_credentials(url) for name, url in addresses.items()},
        "TALLY_HOME": settings.home,
        "AGENT_WORKSPACE": settings.workspace,
        "MAX_AGENT_ITERATIONS": settings.max_steps,
        "MAX_CHARS": settings.max_chars,
        "TALLY_SILENCE_SECONDS": settings.silence_seconds,
        "LOG_LEVEL": settings.log_level,
    }


def _without_credentials(url: str) -> str:
    return re.sub(r"[^/]*@|[?#].*", "", url)


def _print(report: dict[str, Any]) -> None:
    sandbox, scripts, model = report["sandbox"], report["scripts"], report["model"]
    if sandbox["tier"] == "none":
        out(f"Sandbox    none: {sandbox['mechanism']}", "bad")
    else:
        out(f"Sandbox    tier {sandbox['tier']}: {sandbox['mechanism']}", "good")
    _detail(sandbox["reason"] and f"Why: {sandbox['reason']}", "warn")
    _detail("A script can still:")
    for gap in sandbox["leaves_open"]:
        _detail(f"- {gap}")
    out(f"Workspace  {report['workspace']}")
    _detail(report["notice"], "warn")
    out(f"Scripts    {scripts['python']}")
    _detail(scripts["note"], "warn")
    _detail(
        f"{scripts['seconds']} s, {scripts['memory_mb']} MB, {scripts['processes']} processes, "
        f"{scripts['output_chars']} characters of output"
    )
    out("Commands   " + (", ".join(scripts["programs"]) or "none of the usual programs is on PATH"))
    _detail(f"Variables passed on: {', '.join(['PATH', *scripts['variables']])}")
    if sandbox["tier"] != "none" and scripts["readable"]:
        _detail("Besides the workspace and the system's programs, they can read:")
        for folder, paths in groupby(map(Path, scripts["readable"]), lambda path: path.parent):
            _detail(f"- in {folder}: {', '.join(path.name for path in paths)}")
    out(f"Model      {model['name']}")
    _detail(model["problem"], "bad")
    for advice in model["others"]:
        _detail(advice)
    out("Settings")
    for name, value in report["settings"].items():
        out(f"  {name:<24}{value or 'not set'}", "" if value else "dim")


def _detail(text: str | None, style: str = "") -> None:
    if text:
        out(f"{'':11}{text}", style)
