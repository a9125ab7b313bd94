"""Where Hermes keeps its plugins. Its shell hooks can neither ask nor replace a result, so they are not used."""

import os
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent

from toprope.core.errors import TopropeError
from toprope.hooks.agents.plugins import Plugin
from toprope.hooks.agents.settings import Change, Command, drop_empty, names_own_model, rewritten, section, text_at


def folder() -> Path:
    return Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes")


def _config() -> Path:
    return folder() / "config.yaml"


def _plugin() -> Plugin:
    return Plugin(Path(__file__).with_name("plugin"), _config().parent / "plugins" / "toprope", ("0190d5380a4b86ca",))


def changes(project: Path | None, command: Command | None) -> Iterator[Change]:
    return _plugin().changes(project, command, _enable)


def installed(project: Path | None) -> Command | None:
    return _plugin().installed(project)


def obstacles(project: Path | None) -> list[str]:
    lacking = [change.path for change in _enable(_plugin().commands)]
    off = [f"{path} does not enable the plugin. Run `toprope install` again." for path in lacking]
    return off + _plugin().obstacles()


def gaps(project: Path | None) -> list[str]:
    return _plugin().gaps()


def _enable(commands: list[Command]) -> Iterator[Change]:
    path, yaml, on = _config(), YAML(), bool(commands)
    before = text_at(path)
    text = (before or "").replace("\r\n", "\n")
    yaml.preserve_quotes, yaml.width = True, 4096
    try:
        data, indent, offset = load_yaml_guess_indent(text, yaml=yaml)
    except (YAMLError, RecursionError) as error:
        raise TopropeError(f"{path} is not valid YAML. Fix it first; nothing was changed.\n{error}") from error
    config = section({"the file": data}, "the file", dict[str, Any](), path)
    plugins = section(config, "plugins", dict[str, Any](), path)
    added = [key for key in ("enabled", "disabled") if key not in plugins]
    enabled, disabled = (section(plugins, key, list[Any](), path) for key in ("enabled", "disabled"))
    grant_changed = _grant_choice_of_model(plugins, any(map(names_own_model, commands)), path)
    if ("toprope" in enabled) == on and not (on and "toprope" in disabled) and not grant_changed:
        return
    for names in (enabled, disabled):
        if "toprope" in names:
            names.remove("toprope")
    enabled.extend(["toprope"] * on)
    drop_empty(plugins, [*added, "enabled"])
    drop_empty(config, ["plugins"])
    yaml.indent(sequence=indent or 2, offset=offset or 0)
    output = StringIO()
    yaml.dump(config, output)
    # A file of comments alone has no data for them to stay with.
    comments = f"{text.strip()}\n".lstrip() if data is None else ""
    yield rewritten(path, before, comments + output.getvalue())


def _grant_choice_of_model(plugins: dict[str, Any], wanted: bool, path: Path) -> bool:
    """Hermes lets a plugin name a model only with this. Returns whether the settings changed."""
    grant, had_entries = {"llm": {"allow_model_override": True}}, "entries" in plugins
    entries = section(plugins, "entries", dict[str, Any](), path)
    changed = (entries.get("toprope") == grant) != wanted
    if changed and wanted:
        entries["toprope"] = grant
    elif changed:
        del entries["toprope"]
    drop_empty(plugins, ["entries"] * (changed or not had_entries))
    return changed
