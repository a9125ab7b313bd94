"""Runs a real agent with nobody present, in a home folder of its own, against a given model endpoint."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from toprope.core.errors import TopropeError
from toprope.hooks.agents import PROGRAMS, headless

Wire = Literal["anthropic-messages", "responses", "chat-completions", "generate-content"]


@dataclass(frozen=True, slots=True)
class Endpoint:
    base_url: str
    """Ends in `/v1`."""
    model: str
    key: str = "unused"


class Headless(Protocol):
    WIRE: Wire
    """The API that the endpoint must speak."""
    LOG: str
    """Its log, inside its state folder."""

    def configure(self, state: Path, work: Path, endpoint: Endpoint) -> None:
        """Write settings into the folder `state`, with updates and telemetry off."""

    def variables(self, state: Path, endpoint: Endpoint) -> dict[str, str]: ...

    def arguments(self, prompt: str, *, skip_permissions: bool, resume: bool) -> list[str]:
        """With `resume`, the prompt is the next turn of the latest session."""


@dataclass(frozen=True, slots=True)
class Launch:
    agent: str
    work: Path
    environment: Mapping[str, str]
    """Whole: nothing of this process's environment reaches the agent."""

    def run(
        self,
        prompt: str,
        *,
        skip_permissions: bool = False,
        resume: bool = False,
        seconds: float = 300,
        inside: Sequence[str] = (),
    ) -> subprocess.CompletedProcess[str]:
        """One turn. `inside` is a command prefix, such as a sandbox. Raises `TopropeError` when time runs out."""
        arguments = headless(self.agent).arguments(prompt, skip_permissions=skip_permissions, resume=resume)
        command = [*inside, PROGRAMS[self.agent], *arguments]
        try:
            return finished(command, self.work, self.environment, seconds)
        except subprocess.TimeoutExpired:
            raise TopropeError(f"{self.agent} did not finish within {seconds:.0f} s.") from None


def finished(
    command: Sequence[str], cwd: Path, variables: Mapping[str, str], seconds: float, text: str = ""
) -> subprocess.CompletedProcess[str]:
    """Run a command with `text` as its input, and leave none of its children behind. Raises `TimeoutExpired`."""
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=variables,
        stdin=subprocess.PIPE if text else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(text or None, timeout=seconds)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def environment(agent: str, home: Path, state: Path, endpoint: Endpoint, path: str) -> dict[str, str]:
    """`path` is the PATH that holds the agent's command."""
    variables = headless(agent).variables(state, endpoint)
    return {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "DO_NOT_TRACK": "1", **variables}
