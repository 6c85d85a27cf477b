"""`tally`, with the sample calculator as its default workspace."""

from pathlib import Path

from tallystick.cli.main import main

if __name__ == "__main__":
    main(default_workspace=Path(__file__).parent / "examples" / "calculator")
