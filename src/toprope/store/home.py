"""Where Toprope keeps a user's harness and state."""

import os
from pathlib import Path


def home() -> Path:
    """`~/.toprope`, or `$TOPROPE_HOME`. Not created here: many commands only read."""
    return Path(os.environ.get("TOPROPE_HOME") or Path.home() / ".toprope")


def state_folder(*parts: str) -> Path:
    """A folder under `home()` that only the user can open, created on demand."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home().joinpath(*parts)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
