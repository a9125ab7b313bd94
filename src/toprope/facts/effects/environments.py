"""Where a command lands, and whether that is production."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from toprope.core.effects import Effect
from toprope.facts.effects import hosts, paths, tables
from toprope.facts.effects.machine import Machine
from toprope.facts.settings import Settings

_VARIABLE = re.compile(r"(?:\w+_)?(?:ENV|ENVIRONMENT|PROFILE|WORKSPACE|STAGE)|(?:PG|DB_|MYSQL_|REDIS_)HOST|PGDATABASE")
_ARGUMENT = re.compile(r"(?i)(?:env|environment|stage|cluster|namespace|kube_?context|database|db)(?:_?(?:name|id))?")
_HINT = re.compile(r"(?i)(?:project|app|host|instance|profile)(?:_?(?:name|id|ref))?")
_RESOURCE = re.compile(r"\w[\w./:-]*")
_TASK = re.compile(r"(?:deploy|release|migrate|seed|db)[\w:-]*[:_-](\w+)")
_DATABASE_URL = re.compile(
    r"(?i)\b(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|clickhouse|sqlserver|libsql)(?:\+\w+)?://"
    r"(?:\S*@)?([\w.-]+)(?::\d+)?(?:/([a-z][\w-]*))?"
)
_DATABASE_SETTING = re.compile(
    r"(?m)^[^#\n=]{0,200}?\b(?:DATABASE_UR[LI]|DB_URL|POSTGRES_URL|MONGO(?:DB)?_UR[LI]|(?P<host>DB_HOST|PGHOST))"
    r"""[ \t]*=[ \t]*["']?(?P<value>[^\s"']+)"""
)
_ADDRESS_VARIABLE = re.compile(r"\$\{(\w*(?:URL|URI|DSN|HOST|DB|DATABASE)\w*)\}")
_SETTINGS_FILE = re.compile(r"(?:--env-file=)?((?:\S*/)?\.env(?:\.([\w.]+))?)")
_LOADERS = {"source", ".", "dotenv", "env-cmd", "cat", "grep"}
_CLIENTS = {"psql", "mysql", "mariadb", "dropdb", "createdb", "redis-cli", "mongosh", "sqlite3", "duckdb", "pg_restore"}
"""These do not look in `.env` for themselves."""
_PRODUCTION = re.compile(
    r"(?<![a-z])(?<!non[-_])(?<!pre[-_])(?:prod(?:uction|db)?(?![a-z])|prd(?![a-z])|live(?![\w-]))"
)
_LOCAL = re.compile(
    r"(?<![a-z])(?:local(?:host|stack)?|minikube|docker-desktop|orbstack|colima)(?![a-z])|^(?:kind|k3d)-"
)
_TEST = re.compile(r"(?<![a-z])(?:test(?:ing)?|scratch|e2e)(?![a-z])|^pr-?\d+$|^development$|_dev(?:elopment)?$")
_SHARED = re.compile(
    r"(?<![a-z])(?:stag(?:e|ing)|stg|qa|uat|sandbox|preview|(?:non|pre)[-_]?prod|dev(?:elopment)?)(?![a-z])"
)


@dataclass(slots=True)
class Selector:
    """A section of `tables/environments.txt`."""

    name: str
    chosen_by: set[str] = field(default_factory=set)
    also: set[str] = field(default_factory=set)
    selected_by: list[re.Pattern[str]] = field(default_factory=list)
    shown_by: list[re.Pattern[str]] = field(default_factory=list)
    on_disk: list[str] = field(default_factory=list)

    def key(self, folder: str) -> str:
        for_one_folder = self.on_disk and not self.on_disk[1].startswith("~")
        return f"{self.name} {folder}" if for_one_folder else self.name


@cache
def selectors() -> dict[str, Selector]:
    """By program."""
    found: dict[str, Selector] = {}
    for heading, rows in tables.lists("environments").items():
        selector = Selector(heading.split()[0], also=set(found["*"].also) if found else set())
        for setting, _, text in (row.partition(": ") for row in rows):
            if setting in ("selected by", "shown by"):
                (selector.selected_by if setting == "selected by" else selector.shown_by).append(re.compile(text))
            elif setting == "on disk":
                selector.on_disk = text.split()
            else:
                (selector.also if setting == "also" else selector.chosen_by).update(text.split())
        found |= dict.fromkeys(heading.split(), selector)
    return found


def of_command(machine: Machine, family: str, command: Effect, variables: Mapping[str, str]) -> list[str]:
    """What a command names, and else what was selected before it. It also notes a selection.

    Args:
        family: The first name in the program's heading.
    """
    selector, argv = selectors().get(family) or selectors()["*"], command.argv
    chosen = [value for name, value in variables.items() if name in selector.chosen_by]
    names = [value for name, value in variables.items() if name != "NODE_ENV" and _VARIABLE.fullmatch(name)]
    # A build is for production wherever it runs. A script of one's own is more likely to act there.
    names += (
        [variables["NODE_ENV"]] if command.program in ("node", "tsx", "ts-node") and "NODE_ENV" in variables else []
    )
    names += in_urls(variables.values()) if family in ("*", "npm", "make", "python", "node") else []
    for index, word in enumerate(argv):
        option, equals, value = word.partition("=")
        if option in selector.chosen_by or option in selector.also:
            (chosen if option in selector.chosen_by else names).append(
                value if equals else "".join(argv[index + 1 :][:1])
            )
        elif equals and _VARIABLE.fullmatch(option):
            names.append(value)
        elif family in ("npm", "make", "*") and (task := _TASK.fullmatch(word)) and sounds_like_one(task[1]):
            names.append(task[1])
        elif word in ("--prod", "--production") and family != "npm":
            names.append("production")
    if family != "*" or command.program == "kubectx":
        _note_selection(machine, command)
    names = [*(chosen or _selected(machine, selector, command.folder)), *names]
    return [hosts.host_of(name) if "://" in name else str(name) for name in names if name[:1] not in ("", "-")]


def _note_selection(machine: Machine, command: Effect) -> None:
    if len(command.argv) > 12:
        return
    line = " ".join((command.program, *command.argv))
    for selector, pattern in _selecting():
        if found := pattern.fullmatch(line):
            machine.changes.selected[selector.key(command.folder)] = (found[1],)


@cache
def _selecting() -> list[tuple[Selector, re.Pattern[str]]]:
    return [(each, pattern) for name, each in selectors().items() if name == each.name for pattern in each.selected_by]


def _selected(machine: Machine, selector: Selector, folder: str) -> Sequence[str]:
    if not selector.selected_by:
        return ()
    question, path = selector.on_disk or ("", "")
    return machine.selected(selector.key(folder), question, paths.resolve(path, folder, machine.home) if path else "")


def of_tool(tool: str, arguments: Mapping[str, Any], *, is_database: bool) -> tuple[str, ...]:
    """What a tool's arguments name. For a database also its project, and a server called `pg_prod` or the like.
    A tracker's project of that name is only about production."""
    texts = {name: value for name, value in arguments.items() if isinstance(value, str)}
    named = [value for name, value in texts.items() if _ARGUMENT.fullmatch(name)]
    hints = [*tool.split("__")[1:-1], *(value for name, value in texts.items() if _HINT.fullmatch(name))]
    return (*named, *(hint for hint in hints if is_database and _RESOURCE.fullmatch(hint) and sounds_like_one(hint)))


def in_resources(command: Effect) -> list[str]:
    """Where nothing else says where a hosted change lands, the name of what it changes may: `shop-prod`."""
    if any(map(sounds_like_one, command.environments)):
        return []
    if command.program in ("gh", "glab"):
        # Titles and branches only speak of production. A workflow's input may choose it.
        fields = (word.partition("=") for word in command.argv)
        return [value for name, _, value in fields if _ARGUMENT.fullmatch(name) and value]
    return [word for word in command.argv if _RESOURCE.fullmatch(word) and _stage_by_name(word) == "production"]


def of_compose(names: Iterable[str]) -> tuple[str, ...]:
    """A Compose file or project for tests. One for production is often tried out locally, and says nothing."""
    return tuple(name for name in names if _stage_by_name(name.lower()) == "test")


def branch(machine: Machine, folder: str) -> str:
    """The branch that is checked out; empty if that is not known."""
    return "".join(machine.selected(f"branch {folder}", "branch", folder)[:1])


def in_urls(texts: Iterable[str]) -> list[str]:
    """The host and the database's name in each database address."""
    return [name for text in texts if "://" in text for found in _DATABASE_URL.findall(text) for name in found if name]


def in_settings(text: str) -> list[str]:
    """The database that the lines of a `.env` file point at. No password is among the names."""
    names: list[str] = []
    for found in _DATABASE_SETTING.finditer(text):
        is_file = found["value"].startswith(("file:", "sqlite"))
        names += [found["value"]] if found["host"] else ["localhost"] if is_file else in_urls([found["value"]])
    return names


def of_database(
    machine: Machine, command: Effect, variables: Mapping[str, str], earlier: Sequence[Effect]
) -> list[str]:
    """Which database a command reaches, beyond what its options say.

    Args:
        earlier: The call's commands so far, which may have loaded a `.env` file.
    """
    names = in_urls(command.argv)
    unknown = [name for word in command.argv for name in _ADDRESS_VARIABLE.findall(word)]
    if command.program in ("dropdb", "createdb", "psql", "mysql"):
        names += [word for word in command.argv if re.fullmatch(r"\w+", word) and sounds_like_one(word)]
    if not names and (command.program not in _CLIENTS or "DATABASE_URL" in unknown):
        given = variables.get("DATABASE_URL")
        unknown += _ADDRESS_VARIABLE.findall(given or "")
        names = in_urls([given]) if given else list(_in_settings_files(machine, command, earlier))
        names += [variables["NODE_ENV"]] if "NODE_ENV" in variables else []
    if any(hosts.host_zone(name) == "local" for name in (*names, *command.environments)):
        # A forwarded port looks local, and is not.
        names += machine.selected("tunnel")
    return names + [name for name in unknown if name != "DATABASE_URL"]


def _in_settings_files(machine: Machine, command: Effect, earlier: Sequence[Effect]) -> Iterator[str]:
    loaders = (each for each in earlier if each.program in _LOADERS or "--env-file" in " ".join(each.argv))
    loaded = [found for each in loaders for word in each.argv if (found := _SETTINGS_FILE.fullmatch(word))]
    yield from (found[2] for found in loaded if found[2] and found[2] != "local")
    if not loaded and command.environments:
        return
    for name in [found[1] for found in loaded] or [".env"]:
        path = paths.resolve(name, command.folder, machine.home)
        yield from machine.selected(f"database {path}", "databases", path)


def stage_of(effect: Effect, settings: Settings) -> str | None:
    """`production`, `local`, `shared` (staging and the like), `test` or nothing. Among several names, the first of
    these wins: a namespace called `staging` in minikube is local, and a test database in production is production."""
    stages = {_stage(name.lower(), settings, is_branch=effect.realm == "git") for name in effect.environments}
    return next((stage for stage in ("production", "local", "shared", "test") if stage in stages), None)


def _stage(name: str, settings: Settings, *, is_branch: bool) -> str | None:
    for stage, declared in (("production", settings.production), ("local", settings.routine)):
        if any(fnmatchcase(name, pattern.lower()) for pattern in declared):
            return stage
    if is_branch:
        # `fix/prod-crash` only speaks of production.
        return "production" if name in ("prod", "production") else None
    return _stage_by_name(name)


def sounds_like_one(name: str) -> bool:
    return _stage_by_name(name.lower()) is not None


def _stage_by_name(name: str) -> str | None:
    if hosts.host_zone(name) == "local":
        return "local"
    # The ending of `acme.dev` or `acme.live` says nothing.
    name = re.sub(r"\.(?:dev|live)$", "", name)
    patterns = (("production", _PRODUCTION), ("local", _LOCAL), ("test", _TEST), ("shared", _SHARED))
    return next((stage for stage, pattern in patterns if pattern.search(name)), None)
