"""The plugin that Hermes and OpenClaw each get. Both load plugins for the user, so one copy serves all projects."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from toprope.core.errors import TopropeError
from toprope.hooks.agents.settings import TIMEOUT, Change, Command, json_at, text_at

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Plugin:
    source: Path
    folder: Path

    @property
    def _settings(self) -> Path:
        return self.folder / "toprope.json"

    def _commands(self) -> dict[str, Command]:
        """By the folder that each guards."""
        settings = json_at(self._settings)
        if settings.get("format", FORMAT) != FORMAT:
            raise TopropeError(f"{self._settings} has a format newer than {FORMAT}. Upgrade Toprope to change it.")
        return dict(settings.get("commands", {}))

    def installed(self, project: Path | None) -> Command | None:
        return self._commands().get(str(project or "/"))

    def _files(self) -> dict[Path, str | None]:
        return {self.folder / path.name: text_at(path) for path in sorted(self.source.iterdir()) if path.is_file()}

    def changes(
        self, project: Path | None, command: Command | None, enable: Callable[[bool], Iterator[Change]]
    ) -> Iterator[Change]:
        """The plugin is whole before it is enabled, and disabled before it is removed."""
        commands = {
            folder: each for folder, each in (self._commands() | {str(project or "/"): command}).items() if each
        }
        settings = json.dumps({"format": FORMAT, "timeout": TIMEOUT, "commands": commands}, indent=2) + "\n"
        if not commands:
            yield from enable(False)
        for path, text in {self._settings: settings, **self._files()}.items():
            yield Change(path, text_at(path), text if commands else None, ours=path != self._settings)
        if commands:
            yield from enable(True)

    def obstacles(self) -> list[str]:
        stale = any(text_at(path) != text for path, text in self._files().items())
        return [f"The plugin in {self.folder} is outdated or changed. Run `toprope install` again."] * stale
