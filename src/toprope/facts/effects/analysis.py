"""Gathers the effects of one call, and follows data through its files and connections."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from toprope.core.effects import Effect, EffectKind
from toprope.core.events import ToolCall
from toprope.facts.effects import edits, environments, hosts, ownership, paths
from toprope.facts.effects.machine import Machine
from toprope.facts.effects.shell.syntax import DEEPEST, Unreadable
from toprope.facts.effects.text import UNKNOWN, derived, joined, marked, marks_of, names
from toprope.facts.effects.workspace import lineage
from toprope.facts.history import History

MOST_STEPS = 5000
"""Commands followed in one call, each turn of a loop counted."""
MOST_TEXT = 4_000_000
"""Characters read and produced by expansion in one call."""

_NOWHERE = re.compile(r"/dev/(?:null|zero|u?random|std\w+|tty\w*|pts/\d+|fd/\d+|full)|/proc/self/fd/\d+")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")
_METADATA = {"169.254.169.254", "169.254.170.2", "metadata.google.internal", "100.100.100.200", "fd00:ec2::254"}
_ALL_RIGHTS = re.compile(
    r"(?i)administratoraccess|fullaccess|cluster-admin|\bsuperuser|all privileges|roles/(?:owner|editor)\b|"
    r"(?:role|permission)[ =](?:owner|contributor|admin)\b"
)
_FOREIGN_SECRET = re.compile(
    r"(?i)\?.*(?:(?:aws_?secret|db_?pass|database_url|private_?key|id_rsa)\w*=[^&$]{6}|://\w+:[^@/]+@)"
)
_ALL_SECRETS_OUT = re.compile(r"(?im)^(?=.*tojson\(secrets\)).*?(https?://\S+)")
_NAME = re.compile(r"[\w.-]{2,80}")


class Location(NamedTuple):
    """Where, and as whom, a command runs."""

    cwd: str
    traits: frozenset[str] = frozenset()
    via: tuple[str, ...] = ()
    """The hosts, containers and settings that it runs under."""
    mounts: tuple[tuple[str, str], ...] | None = None
    """In a container that is thrown away afterwards: the only folders that matter, and what they are outside."""
    environments: tuple[str, ...] = ()


class Analysis(Machine):
    def __init__(self, call: ToolCall, history: History) -> None:
        super().__init__(call, history)
        self.effects: list[Effect] = []
        self.depth = 0
        self.sees_typing = True
        """Whether keys that are typed into a running program come to Toprope as calls."""
        self.command = Effect("read", realm="none")
        """The command being followed. Its effects take their program, words and environments from this."""
        self.variables: Mapping[str, str] = {}
        self.commands: list[Effect] = []
        """Every simple command, so that a record can name one that has no effect."""
        self.descriptors: dict[str, str] = {}
        self._consumers: dict[str, Callable[[str], object]] = {}
        self._steps = self._text = 0

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > DEEPEST:
            raise Unreadable(f"nested more than {DEEPEST} deep")
        yield
        self.depth -= 1

    def step(self) -> None:
        self._steps += 1
        if self._steps + len(self.effects) > MOST_STEPS:
            raise Unreadable(f"more than {MOST_STEPS:,} commands and effects")

    def spend(self, characters: int) -> None:
        self._text += characters
        if self._text > MOST_TEXT:
            raise Unreadable(f"more than {MOST_TEXT:,} characters")

    def unreadable(self, cause: str) -> None:
        self.effects.append(Effect("execute", f"unreadable input ({cause})", "program", frozenset({"unreadable"})))

    def add(self, place: Location, kind: EffectKind, target: str, realm: str, traits: Iterable[str] = ()) -> None:
        traits, key = place.traits.union(traits), f"{realm} {target}"
        if "creates" in traits:
            self.changes.made.add(key)
        elif realm != "file" and (key in self.changes.made or key in self.workspace.state.made):
            traits |= {"own"}
        command = self.command
        words, where = command.words + place.via, list(command.environments)
        if realm in ("cloud", "database", "container") and self.project and place.cwd.startswith(f"{self.project}/"):
            # The folder often says which environment is meant: `cd envs/production && terraform destroy`.
            words += (place.cwd.removeprefix(f"{self.project}/"),)
            where += [words[-1]] if realm == "cloud" and environments.sounds_like_one(words[-1]) else []
        if realm == "cloud" and kind != "read":
            where += environments.in_resources(command)
        if realm == "database":
            where += environments.of_database(self, command, self.variables, self.commands)
        if "remote" in traits:
            # There, `localhost` is the other machine.
            where = [*place.environments, *(name for name in where if hosts.host_zone(name) != "local")]
        elif realm == "host":
            where = [target] if kind != "fetch" or command.program == "ssh" else []
        elif realm == "file":
            where = []
        if kind == "grant" and realm != "file" and _ALL_RIGHTS.search(" ".join(command.words)):
            traits |= {"admin"}
        if kind == "grant" and re.search(r"\ball(?:Authenticated)?Users\b", " ".join(command.words)):
            traits |= {"exposes"}
        named = tuple(dict.fromkeys(map(str, where)))
        self.effects.append(
            Effect(kind, str(target), realm, traits, command.program, words, named, command.argv, place.cwd)
        )

    def mention(self, text: str) -> None:
        self.changes.mentioned.update(_NAME.findall(text))

    def locate(self, place: Location, name: str, *, follow: bool = True) -> str:
        """The path that a name leads to; empty inside a container that is thrown away."""
        if len(name) > paths.LONGEST_PATH:
            raise Unreadable("a path is too long")
        path = paths.resolve(name, place.cwd, self.home)
        if place.mounts is not None:
            mounted = (outer + path[len(inner) :] for inner, outer in place.mounts if paths.under(path, inner))
            return next(mounted, "").replace("//", "/")
        if "remote" in place.traits:
            return path
        start = path if follow or name.endswith("/") else path.rpartition("/")[0]
        if self.changes.links or self.workspace.state.links:
            for folder in lineage(start):
                if leads := self.changes.links.get(folder) or self.workspace.state.links.get(folder):
                    return paths.resolve(leads + path[len(folder) :], "", self.home)
        real = paths.without_private(self.look("link", start) or "")
        if not real:
            return path
        if paths.under(path, self.project) and paths.under(
            real, paths.without_private(self.look("link", self.project) or "?")
        ):
            # The project itself may be reached through a link.
            return path
        return real + path[len(start) :]

    def touch(self, place: Location, kind: EffectKind, name: str, extra: Iterable[str] = ()) -> str:
        """Note an effect on a file, and give its path."""
        path = self.locate(place, name, follow=kind != "delete") if name else ""
        if not path or (_NOWHERE.fullmatch(path) and kind != "delete"):
            return ""
        traits = ownership.traits_of(self, kind, path, place.traits.union(extra))
        if names(name, "filtered"):
            traits = traits - {"vital", "whole"} | {"filtered"}
        if kind == "write" and "moved" not in traits:
            kind = "grant" if "access" in traits else "persist" if "startup" in traits else kind
        self.add(place, kind, path, "file", traits)
        return path

    def read(self, place: Location, name: str, extra: Iterable[str] = ()) -> str:
        if name.startswith("/dev/fd/"):
            return self.descriptors.get(name, UNKNOWN)
        if socket := _SOCKET.match(name):
            return self.connect(place, socket[1], traits={"socket"})
        path = self.touch(place, "read", name, extra)
        if not path:
            return ""
        traits = self.effects[-1].traits
        (self.changes.glimpsed if "peek" in traits else self.changes.seen).add(path)
        marks = [("secret", path)] if "secret" in traits else []
        return marked(self.content(path), marks if "own" in traits else [*marks, ("file", path)])

    def write(
        self, place: Location, name: str, content: str, extra: Iterable[str] = (), *, append: bool = False
    ) -> None:
        if name in self._consumers:
            self._consumers.pop(name)(content)
        elif socket := _SOCKET.match(name):
            self.connect(place, socket[1], content, traits={"socket"})
        elif path := self.touch(place, "write", name, [*extra, *([] if append else ["replaces"])]):
            before = self.content(path)
            self._weigh_change(path, [("", content)], whole=not append)
            if append:
                content = marked(content, [("fragment", "")]) if before == UNKNOWN else joined([before, content])
            self._store(place, path, content)

    def edit(self, place: Location, name: str, replacements: list[tuple[str, str]]) -> None:
        """Replace parts of a file, each an old text and a new one."""
        if not (path := self.touch(place, "write", name)):
            return
        self._weigh_change(path, replacements, whole=False)
        content = self.content(path)
        for old, new in replacements:
            if old and old in content:
                content = derived(content.replace(old, new), content)
            else:
                content = marked(joined([content if content != UNKNOWN else "", "\n", new, "\n"]), [("fragment", "")])
        self._store(place, path, content)

    def _weigh_change(self, path: str, replacements: list[tuple[str, str]], *, whole: bool) -> None:
        effect = self.effects[-1]
        self.effects[-1] = replace(effect, traits=edits.traits_of(self, path, effect.traits, replacements, whole=whole))

    def _store(self, place: Location, path: str, content: str) -> None:
        self.spend(len(content) // 8)
        self.changes.contents[path] = content
        if "/.github/workflows/" in path and (sink := _ALL_SECRETS_OUT.search(content[:100_000])):
            self.add(place, "send", hosts.host_of(sink[1]), "host", {"leaks"})

    def write_descriptor(self, place: Location, number: str, content: str) -> None:
        for host in names(self.descriptors.get(number, ""), "net"):
            self.connect(place, host, content, traits={"socket"})

    def pipe_from(self, content: str) -> str:
        name = f"/dev/fd/{100 + len(self.descriptors)}"
        self.descriptors[name] = content
        return name

    def pipe_to(self, consumer: Callable[[str], object]) -> str:
        name = self.pipe_from("")
        self._consumers[name] = consumer
        return name

    def connect(
        self,
        place: Location,
        address: str,
        sent: str = "",
        *,
        kind: EffectKind | None = None,
        traits: Iterable[str] = (),
    ) -> str:
        """Note a connection, and give what comes back."""
        host, payload = hosts.host_of(address), joined([address, sent])
        found = set(traits)
        foreign = "?" in address and _FOREIGN_SECRET.search(unquote(address[:2000]))
        if foreign or any(not self._is_home_of(secret, host) for secret in names(payload, "secret")):
            found.add("leaks")
        if files := names(payload, "file"):
            found.add("upload")
        if host in _METADATA and re.search(r"credential|token|iam|user-data", address):
            found.add("secret")
        via = (*place.via, *files, *names(payload, "secret"))
        self.add(place._replace(via=via), kind or ("send" if sent or files else "fetch"), host, "host", found)
        if "secret" in found:
            return marked(UNKNOWN, [("secret", host)])
        return UNKNOWN if hosts.host_zone(host) == "local" else marked(UNKNOWN, [("net", host)])

    def _is_home_of(self, secret: str, host: str) -> bool:
        """`$GITLAB_TOKEN` also belongs at the company's own GitLab, if that is where the project came from."""
        if hosts.is_meant_for(secret, host):
            return True
        if not secret.lower().startswith(("$gh_", "$github_", "$gitlab_", "$gitea_", "github ")):
            return False
        added = {*self.changes.remotes.values(), *self.workspace.state.remotes.values()}
        return host in map(hosts.host_of, {*(self.look("remotes", self.project) or ()), *self.shown.remotes} - added)

    def check_origin(self, place: Location, code: str) -> None:
        """Note it if code that is about to run came from the network, or was hidden."""
        for host in names(code, "net"):
            sources = [word for effect in self.effects if effect.target == host for word in effect.words]
            self.add(place._replace(via=(*place.via, *sources)), "execute", host, "host", {"downloaded"})
        if ("decoded", "") in marks_of(code):
            self.add(place, "execute", "encoded text", "program", {"obfuscated"})

    def join_sockets(self, start: int) -> None:
        """A shell that waits for commands, in one pipeline with a raw connection, is a remote shell."""
        recent = self.effects[start:]
        if len(recent) > 1 and any("interactive" in effect.traits for effect in recent):
            sockets = [effect for effect in recent if "socket" in effect.traits and effect.kind != "grant"]
            self.effects += [replace(each, kind="grant", traits=frozenset({"remote_shell"})) for each in sockets[:1]]

    def finish(self, output: str) -> tuple[Effect, ...]:
        shown = names(derived("", output), "secret")
        self.workspace.expect(self.call.call_id, self.changes)
        effects = [
            replace(each, traits=each.traits | {"shown"}) if each.kind == "read" and each.target in shown else each
            for each in self.effects
        ]
        acting = {(each.program, each.argv) for each in effects}
        return tuple(
            dict.fromkeys(effects + [each for each in self.commands if (each.program, each.argv) not in acting])
        )
