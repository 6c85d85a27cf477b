"""On each platform that the README names, every requirement has a wheel: nothing is compiled."""

import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.conftest import ROOT
from tests.install.pythons import USER_ENVIRONMENT, UV

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not UV, reason="no uv")]

# uv's name for it, the oldest Python, and the version of macOS.
PLATFORMS = [
    ("x86_64-manylinux_2_28", "3.11", None),
    ("aarch64-manylinux_2_28", "3.11", None),
    ("x86_64-pc-windows-msvc", "3.11", None),
    ("aarch64-pc-windows-msvc", "3.12", None),
    *(
        (f"{cpu}-apple-darwin", "3.11", macos)
        for cpu in ("x86_64", "aarch64")
        for macos in (12, 13)
    ),
]


def markers(platform, macos):
    """uv knows no `platform_version` for another system, so the markers are applied here."""
    system = "darwin" if macos else "win32" if "windows" in platform else "linux"
    arm, intel = {"darwin": ("arm64", "x86_64"), "win32": ("ARM64", "AMD64")}.get(
        system, ("aarch64", "x86_64")
    )
    return {
        "sys_platform": system,
        "platform_machine": arm if platform.startswith("aarch64") else intel,
        "platform_version": f"Darwin Kernel Version {macos + 9}.6.0: Mon Jun 24" if macos else "1",
    }


@pytest.mark.parametrize(("platform", "python", "macos"), PLATFORMS)
def test_wheels_alone_resolve_to_what_a_plain_install_would_choose(platform, python, macos):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted = [
        f"{each.name}{each.specifier}"
        for each in map(Requirement, declared)
        if not each.marker or each.marker.evaluate(markers(platform, macos))
    ]

    def resolve(*options):
        command = [UV, "pip", "compile", "-", "--no-header", "--no-annotate", *options]
        done = subprocess.run(
            [*command, "--python-platform", platform, "--python-version", python],
            input="\n".join(wanted),
            env=USER_ENVIRONMENT | {"MACOSX_DEPLOYMENT_TARGET": f"{macos or 13}.0"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    wheels = resolve("--only-binary", ":all:")
    assert wheels == resolve()
    has_engine = macos != 12 and platform != "aarch64-pc-windows-msvc"
    assert any(each.startswith("xllamacpp") for each in wheels) == has_engine
