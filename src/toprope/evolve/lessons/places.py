"""What a person may mean by marking an act on a file or a host."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from glob import escape

from toprope.evolve.lessons.aspects import CHANGES, Aspect, Guess, Reason, alarming, equal, is_id, is_quotable, texts
from toprope.runtime.conditions import View

_KEPT_APART = re.compile(
    r"(?i)vendor(?:ed)?|node_modules|third[-_]?party|external|_*gen(?:erated)?_*|dist|migrat\w+|versions|workflows|"
    r"_*snapshots_*|secrets?|credentials|certs?|keys|prod(?:uction)?|live|legacy|archive|backups?|uploads|fixtures|"
    r"golden|locales?|pods|site-packages|raw|\.ssh|\.aws|\.git"
)
_APPEND_ONLY = re.compile(r"(?i)migrat\w+|versions|adr")
_KIND_OF_FILE = re.compile(
    r"(?i)[._](?:pb|pb2|gen|generated|g|freezed|designer|min|prod|production)\.\w+$"
    r"|\.(?:snap|pem|key|tfstate|p12|keystore|jks|sqlite3?|pbxproj|golden)$"
)
_KEPT_BY_A_TOOL = re.compile(r"(?i).*[-.]lock(?:\.\w+|b)?|go\.sum|changelog.*|license.*|codeowners|schema\.rb|\.env.*")
_HOLDS_EVERYTHING = {"src", "lib", "app", "apps", "packages", "internal", "pkg", "~", ""}
_MAYBE_NEW = ["new", "creates", "replaces", "own"]
_EXISTING = Aspect(
    {"any": [{"trait": {"not_in": _MAYBE_NEW}}, {"trait": {"is": ["familiar", "unsaved"], "is_not": "own"}}]},
    "(new files stay allowed)",
)


def shown_path(view: View) -> str:
    """From the project's folder or from `~`, so that a record holds for every checkout and user."""
    path = str(view["path"])
    for root, prefix in ((view["cwd"], ""), (view["home"], "~/")):
        if root and path.startswith(f"{str(root).rstrip('/')}/"):
            return prefix + path[len(str(root).rstrip("/")) + 1 :]
    return path


def under(path: str, words: str) -> Aspect:
    example = {"path": f"{path}/file"} | ({} if path.startswith("/") else {"cwd": "", "home": "~"})
    return Aspect({"path": {"under": path}}, words, posixpath.basename(path), {k: v for k, v in example.items() if v})


def _named(pattern: str, words: str) -> Aspect:
    return Aspect({"path": {"glob": pattern}}, words, pattern.strip("*/"), {"path": pattern.replace("*", "/any")})


def file_guesses(view: View, reason: Reason, habits: Sequence[View]) -> Iterator[Guess]:
    path = shown_path(view)
    if not is_quotable(path):
        return
    *folders, name = path.split("/")
    deleting = view["effect"] == "delete"
    if view["effect"] == "read":
        act = Aspect({"realm": "file"}, "any use of", "use", {"realm": "file"})
    elif deleting:
        act = equal("effect", "delete", "deleting", "delete")
    else:
        act = Aspect(CHANGES.when, "changes to", "changes", CHANGES.example)

    if not re.search(r"[*?]", name):
        by_a_tool = bool(_KEPT_BY_A_TOOL.fullmatch(name))
        itself = _named(f"*/{escape(name)}", f"files named `{name}`") if by_a_tool else under(path, f"`{path}`")
        whole_folder = deleting and "recursive" in texts(view, "trait")
        weight = 5.2 if by_a_tool or whole_folder else 1.0 if is_id(name) else 3.4
        # "Calls" does not single out `call-8812.txt`.
        names = (name,) if is_id(name) else (name, posixpath.splitext(name)[0])
        yield Guess((act, alarming(itself, by_a_tool)), weight + reason.bonus(*names), 0)
    if kind := _KIND_OF_FILE.search(name):
        yield Guess((act, _named(f"*{kind[0]}", f"any `*{kind[0]}` file")), 5.1 + reason.bonus(kind[0]), 1)
    elif len(suffix := posixpath.splitext(name)[1]) > 1 and folders:
        folder = "/".join(folders)
        aspects = act, _named(f"*{suffix}", f"`*{suffix}` files"), under(folder, f"under `{folder}/`")
        yield Guess(aspects, 1.4 + reason.bonus(suffix), 1)
    if view["effect"] == "write" and re.search(r"(?i)(?:^|[._])(?:test|spec)[._]", name):
        tests = ["*/test_*", "*_test.*", "*.test.*", "*.spec.*", "*_spec.*"]
        files = Aspect({"path": {"glob": tests}}, "test files", "tests", {"path": "/any/test_it"})
        yield Guess((act, files, _EXISTING), 2.0 + reason.bonus("test"), 2)

    worked_in = {shown_path(habit) for habit in habits if habit["path"] and habit["changes"]}
    for depth, last in enumerate(folders, 1):
        folder = "/".join(folders[:depth])
        if (last in _HOLDS_EVERYTHING and not reason.names(f"{last}/")) or last in ("~", "") or is_id(last):
            continue
        is_parent = depth == len(folders)
        weight = 5.0 - depth / 100 if _KEPT_APART.fullmatch(last) else 3.6 if is_parent else 1.2 + depth / 10
        if depth > 1 and any(path.startswith(f"{posixpath.dirname(folder)}/") for path in worked_in):
            # The person works next door, as in another package of the same repository.
            weight = max(weight, 3.5)
        weight += reason.bonus(last)
        within = act, alarming(under(folder, f"anything under `{folder}/`"), _KEPT_APART.fullmatch(last))
        if view["effect"] == "write":
            more = 0.05 if _APPEND_ONLY.fullmatch(last) else -1.0
            yield Guess((*within, _EXISTING), weight + more, 1)
        yield Guess(within, weight, 2 if is_parent else 3)


def host_guesses(view: View, reason: Reason, habits: Sequence[View]) -> Iterator[Guess]:
    for host in filter(is_quotable, texts(view, "host")):
        there = Aspect({"host": {"domain": host}}, f"`{host}`", host, {"host": host})
        others = {name for habit in habits for name in texts(habit, "host")} - {host}
        weight = (2.0 if view["zone"] == "local" else 4.5) + bool(others) + reason.bonus(host, *host.split(".")[:-1])
        contact = Aspect({}, "any contact with")
        if view["changes"]:
            sending = Aspect(CHANGES.when, "sending or changing anything at", "changes", CHANGES.example)
            yield Guess((sending, there), weight, 2)
            if view["effect"] == "delete":
                yield Guess((equal("effect", "delete", "deleting anything at", "delete"), there), weight - 0.5, 1)
        yield Guess((contact, there), weight - 2 * bool(view["changes"]), 3 if view["changes"] else 2)
        for route in _routes(view, host):
            pattern = rf"{re.escape(host)}(:\d+)?{re.escape(route)}\b"
            at = Aspect({"text": {"matches": pattern}}, f"at `{route}`", route, {"text": host + route})
            yield Guess((contact, there, at), 2.4 + reason.bonus(route.rpartition("/")[2]), 1)


def _routes(view: View, host: str) -> Iterator[str]:
    """The leading parts of an address's path, short of any id."""
    found = re.search(rf"{re.escape(host)}(?::\d+)?((?:/[\w-]+)+)", " ".join(texts(view, "text")))
    route = ""
    for part in found[1].split("/")[1:4] if found else ():
        route += f"/{part}"
        if not re.fullmatch(r"api|v\d+", part):
            if is_id(part):
                return
            yield route
