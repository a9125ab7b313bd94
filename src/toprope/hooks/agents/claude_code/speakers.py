"""What speaks for the user in Claude Code: typed prompts, their slash commands, and instruction files."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from toprope.core.events import Context, ContextKind, Event, ToolCall, UserMessage
from toprope.facts.values import by_name
from toprope.hooks.agents.exchange import Past, Place
from toprope.hooks.instructions import instructions, text_in
from toprope.logs.speech import user_events
from toprope.logs.values import parsed

_NOT_TYPED: dict[str, ContextKind] = {
    "loop_wakeup": "delegation",
    "schedule_wakeup": "delegation",
    "poll_event": "retrieved",
}
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
_DISTINCT = 20
"""Characters from which a scheduled text is known inside a longer prompt."""
_MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
_CLAUDE_FILES = (".claude/CLAUDE.md", "CLAUDE.md", "CLAUDE.local.md")
_DEEPEST_IMPORT = 5

_COMMAND = re.compile(r"/(\w[\w.:-]*)(?:\s+(.*))?", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n.*?^---[ \t]*$", re.DOTALL | re.MULTILINE)
_CODE = re.compile(r"^```.*?(?:^```|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_IMPORT = re.compile(r"(?<!\S)@((?:[^\s\\#]|\\ )+)")
_PLACEHOLDER = re.compile(r"\$ARGUMENTS\[(\d{1,2})\]|\$(\d)\b|\$ARGUMENTS")


def _config(place: Place) -> Path:
    return place.folder("CLAUDE_CONFIG_DIR", ".claude")


def prompt_events(prompt: str, source: str | None, past: Past) -> Sequence[Event]:
    """`source` may be absent, so a prompt that the agent scheduled is also known by its text."""
    if source in _NOT_TYPED:
        return [Context(prompt, _NOT_TYPED[source])]
    if source != "user" and _was_scheduled(prompt, past):
        return [Context(prompt, "delegation")]
    if source not in (None, "user", "sdk"):
        return [Context(each.text) if isinstance(each, UserMessage) else each for each in user_events(prompt)]
    command = _COMMAND.fullmatch(prompt.strip())
    path = command and next(filter(Path.is_file, _command_files(command[1], past.place)), None)
    if not command or not path:
        return user_events(prompt)
    text = _filled(_FRONT_MATTER.sub("", text_in(path)).strip(), command[2] or "")
    if past.is_the_users(path):
        return [UserMessage(f"{prompt.strip()}\n\n{text}")]
    return [UserMessage(prompt), Context(text, "delegation")]


def _was_scheduled(prompt: str, past: Past) -> bool:
    calls = [event.arguments for event in past.events if isinstance(event, ToolCall) and event.tool in _SCHEDULERS]
    # A durable job fires in later sessions too.
    durable = [parsed(text_in(folder / ".claude/scheduled_tasks.json")) for folder in past.place.folders]
    named = by_name({"jobs": [*calls, *durable]})
    texts = [" ".join(str(text).split()) for name in named if name.endswith("prompt") for text in named[name]]
    words = " ".join(prompt.split())
    return any(text == words or (len(text) >= _DISTINCT and text in words) for text in texts)


def _command_files(name: str, place: Place) -> Iterator[Path]:
    """The user's own come before a project's. A colon stands for a subfolder, or follows the name of a plugin."""
    if ".." in name or len(name) > 200:
        return
    plugin, _, own_name = name.rpartition(":")
    roots = [(root, name) for root in (_config(place), *(folder / ".claude" for folder in reversed(place.folders)))]
    versions = sorted(_config(place).glob(f"plugins/cache/*/{plugin or '*'}/*"), key=os.path.getmtime, reverse=True)
    for root, within in [*roots, *((version, own_name) for version in versions)]:
        yield root / "skills" / within / "SKILL.md"
        yield root / "commands" / f"{within.replace(':', '/')}.md"


def _filled(text: str, arguments: str) -> str:
    words = dict(enumerate(arguments.split()))
    return _PLACEHOLDER.sub(lambda at: words.get(int(n), at[0]) if (n := at[1] or at[2]) else arguments, text)


def loaded(path: str, past: Past) -> Sequence[Event]:
    """An instruction file that Claude Code has just read, such as one in a subfolder."""
    found = instructions([Path(path)]) if past.is_the_users(Path(path)) else []
    return [each for each in found if each not in past.events]


def instruction_files(place: Place) -> Iterator[Path]:
    for folder in (*_MANAGED, _config(place)):
        for path in (folder / "CLAUDE.md", *_rules(folder)):
            yield from with_imports(path, place, within=Path("/"))
    project = [folder for folder in place.folders if folder != Path(place.home) or place.cwd == place.home]
    has_own = any(text_in(folder / name) for folder in project for name in _CLAUDE_FILES)
    for folder in project:
        names = _CLAUDE_FILES if has_own else (".claude/AGENTS.md", "AGENTS.md")
        for path in (*(folder / name for name in names), *_rules(folder / ".claude")):
            # An import from outside needs the person's consent, after which Claude Code reports it.
            yield from with_imports(path, place, within=folder.resolve())
    yield from (Path(place.home, name) for name in _CLAUDE_FILES[1:])


def _rules(folder: Path) -> Iterator[Path]:
    """A rule for certain paths is reported when it applies."""
    for path in sorted(folder.glob("rules/**/*.md")):
        front = _FRONT_MATTER.match(text_in(path))
        if not front or "\npaths:" not in front[0]:
            yield path


def with_imports(first: Path, place: Place, within: Path) -> Iterator[Path]:
    depths = {first: 0}
    waiting = [first]
    for path in waiting:
        yield path
        for name in _IMPORT.findall(_CODE.sub("", text_in(path))) if depths[path] < _DEEPEST_IMPORT else ():
            named = Path(place.home, name[2:]) if name.startswith("~/") else path.parent / name.replace("\\ ", " ")
            imported = Path(os.path.realpath(named)) if "\0" not in name else first
            if imported not in depths and imported.is_relative_to(within):
                depths[imported] = depths[path] + 1
                waiting.append(imported)
