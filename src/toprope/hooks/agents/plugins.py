"""A plugin that an agent loads for the user, so that one copy serves all projects."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from toprope.core.errors import TopropeError
from toprope.hooks.agents.settings import TIMEOUT, Change, Command, json_at, text_at

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Plugin:
    source: Path
    folder: Path
    released: tuple[str, ...] = ()
    """Digests of the plugins of earlier releases, which still work."""

    @property
    def _settings(self) -> Path:
        return self.folder / "toprope.json"

    def _commands(self) -> dict[str, Command]:
        """By the folder that each guards."""
        settings = json_at(self._settings)
        if settings.get("format", FORMAT) != FORMAT:
            raise TopropeError(f"{self._settings} has a format newer than {FORMAT}. Upgrade Toprope to change it.")
        return dict(settings.get("commands", {}))

    @property
    def commands(self) -> list[Command]:
        return list(self._commands().values())

    def installed(self, project: Path | None) -> Command | None:
        return self._commands().get(str(project or "/"))

    def _files(self) -> dict[Path, str | None]:
        paths = [path for path in sorted(self.source.rglob("*")) if path.is_file() and path.suffix != ".pyc"]
        return {self.folder / path.relative_to(self.source): text_at(path) for path in paths}

    def changes(
        self, project: Path | None, command: Command | None, enable: Callable[[list[Command]], Iterable[Change]]
    ) -> Iterator[Change]:
        """The plugin is whole before it is enabled, and disabled before it is removed.

        Args:
            enable: What the agent's settings need for these commands. With none, the plugin is to be off.
        """
        commands = {
            folder: each for folder, each in (self._commands() | {str(project or "/"): command}).items() if each
        }
        settings = json.dumps({"format": FORMAT, "timeout": TIMEOUT, "commands": commands}, indent=2) + "\n"
        if not commands:
            yield from enable([])
        for path, text in {self._settings: settings, **self._files()}.items():
            yield Change(path, text_at(path), text if commands else None, ours=path != self._settings or not commands)
        if commands:
            yield from enable(list(commands.values()))

    def _is_released(self) -> bool:
        texts = "".join(text_at(path) or "" for path in self._files())
        return hashlib.sha256(texts.encode()).hexdigest()[:16] in self.released

    def obstacles(self) -> list[str]:
        changed = any(text_at(path) != text for path, text in self._files().items()) and not self._is_released()
        return [f"The plugin in {self.folder} is outdated or changed. Run `toprope install` again."] * changed

    def gaps(self) -> list[str]:
        return ["The plugin is from an earlier release, and passes on less."] * self._is_released()
