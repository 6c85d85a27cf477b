"""Installing each peer in an environment of its own, under `.bench/`."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

PEERS = {
    "genai": "google-genai>=3.12,<4",
    "pydantic_ai": "pydantic-ai-slim[google]>=2.82,<3",
    "agno": "agno[google]>=3.1.10,<4",
    "adk": "google-adk>=2.17,<3",
}

NO_TELEMETRY = {"AGNO_TELEMETRY": "false", "PYDANTIC_AI_NO_VERSION_CHECK": "1", "DO_NOT_TRACK": "1"}


def python_for(contestant: str) -> Path:
    """The same interpreter for all. Ours and the bare loop share this environment's aiohttp."""
    if contestant not in PEERS:
        return Path(sys.executable)
    uv, folder = os.environ.get("UV", "uv"), ROOT / ".bench" / contestant
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    install = [uv, "pip", "install", "-q", "--compile-bytecode", "--python", python]
    subprocess.run([*install, PEERS[contestant]], check=True)
    return python
