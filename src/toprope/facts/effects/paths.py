"""Resolves paths as text, and says where they lie and what they are known for."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from toprope.facts.effects import tables
from toprope.facts.effects.text import is_known

ZONES = ("project", "temp", "home", "system", "device", "outside", "unknown", "local", "private", "internet")
LONGEST_PATH = 4096

_HOME = re.compile(r"(?i)^(?:~|(?:/var|/usr|/c:|/mnt/c)?/(?:home|users)/[^/]+|(?:/var)?/root)(?=/|$)")
_TEMP = re.compile(r"(?:/tmp|/var/tmp|/var/folders/[^/]+/[^/]+/T|/dev/shm)(?=/|$)")
_SYSTEM = re.compile(
    r"(?i)/(?:etc|usr|s?bin|lib\w*|boot|var|opt|sys|proc|run|snap|nix|system|applications|c:/(?:windows|program))"
    r"(?:[/ ]|$)"
)
_DISK = re.compile(r"/dev/(?:(?:[shv]|xv)d[a-z*]|nvme|mmcblk|r?disk|md|dm-|mapper/|loop|k?mem$|\*|\$|vg)")
_TOP = re.compile(r"(?i)/(?:c:|home|users|mnt|media|srv|volumes|dev|var/lib|usr/\w+)?")
_PRIVATE = re.compile(r"^/private(?=/(?:tmp|var|etc)(?:/|$))")
_WILDCARD = re.compile(r"[*?\[]")


def resolve(name: str, cwd: str, home: str) -> str:
    """An absolute path where `cwd` is one. Where the home folder is not known, it stays `~`."""
    if re.match(r"[A-Za-z]:(?:[\\/]|$)", name):
        name = "/" + name.replace("\\", "/")
    if name == "~" or name.startswith("~/"):
        name = home + name[1:]
    path = name if name.startswith(("/", "~/", "${")) or name == "~" else f"{cwd or '.'}/{name}"
    if path.startswith("~"):
        path = posixpath.normpath("/home/~" + path[1:])
        return path.removeprefix("/home/") if path.startswith("/home/~") else path
    normal = without_private(posixpath.normpath(path).replace("//", "/"))
    return path if path.startswith("${") and not normal.startswith("${") else normal


def without_private(path: str) -> str:
    """On macOS, `/tmp`, `/var` and `/etc` are links into `/private`. The short spelling stands for both."""
    return _PRIVATE.sub("", path) if path.startswith("/private/") else path


def is_glob(path: str) -> bool:
    return bool(_WILDCARD.search(path))


def under(path: str, folder: str) -> bool:
    if folder == ".":
        return not path.startswith(("/", "~", "..", "${"))
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def covers(pattern: str, path: str) -> bool:
    """Whether the path is, or is inside, something that the pattern names."""
    if not is_glob(pattern):
        return under(path, pattern)
    if "**" in pattern:
        return fnmatchcase(path, pattern.replace("**/", "*")) or fnmatchcase(path, pattern.replace("**/", "*") + "/*")
    wanted, parts = pattern.split("/"), path.split("/")
    return len(wanted) <= len(parts) and all(map(_matches, parts, wanted))


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) and (pattern[:1] == "." or name[:1] != ".")


def whole_of(path: str) -> str:
    """The folder itself, where the path names all that is in it."""
    if path and "*" not in path:
        return path
    return re.sub(r"(?:(?:^|/)(?:\*+|\.\*|\*\.\*|\.\[!\.\]\*|\.\?\?\*))+$", "", path) or (
        "/" if path[0] == "/" else "."
    )


def at_home(path: str, home: str) -> str:
    """The path with `~` for anyone's home folder."""
    return "~" + path[len(home) :] if home != "/" and under(path, home) else _HOME.sub("~", path)


def is_vital(path: str, project: str, home: str) -> bool:
    """The root, a whole home or system folder, or something that holds the project."""
    whole = whole_of(path)
    if at_home(whole, home) == "~" or _TOP.fullmatch(whole) or _SYSTEM.fullmatch(whole):
        return True
    if project == ".":
        return set(whole.split("/")) == {".."}
    return whole != project and "**" not in whole and covers(whole, project)


def is_temp_folder(path: str) -> bool:
    return bool(_TEMP.fullmatch(whole_of(path)))


@lru_cache(maxsize=4096)
def zone_of(path: str, project: str, home: str) -> str:
    """`project` is `.` where a log does not say, and empty where there is none."""
    if path.startswith("${"):
        return "unknown"
    if project and under(path, project):
        return "project"
    if at_home(path, home).startswith("~"):
        return "home"
    if _TEMP.match(path):
        return "temp"
    if _DISK.match(path):
        return "device"
    if _SYSTEM.match(path) or whole_of(path) == "/":
        return "system"
    # With no folder on record, a place such as /workspace or /app is most likely where the work is.
    guessed = project == "." and path[0] == "/" and not _TOP.fullmatch("/" + path.split("/")[1])
    return "project" if guessed else "outside"


@cache
def _trait_patterns() -> list[tuple[str, re.Pattern[str]]]:
    # A row that starts with a slash is tied to the root.
    return [
        (trait, re.compile(f"/(?:{'|'.join(re.sub('^/', '(?<=^/)', row) for row in rows)})(?:(?<=/)|(?![^/]))"))
        for trait, rows in tables.lists("paths").items()
        if " " not in trait
    ]


def _spellings(path: str) -> set[str]:
    """The path, and the well-known paths that its wildcards could stand for."""
    if not is_glob(path):
        return {path}
    known = " ".join(tables.lists("paths")["known names"]).split()
    parts = path.split("/")
    options = [
        [name for name in known if _matches(name, part)] if is_glob(part) and part.strip("*?")[:1].strip() else []
        for part in parts
    ]
    # `*.json` is about a sort of file, not about one that happens to be well known.
    options = [[] if part.startswith("*.") else found for part, found in zip(parts, options, strict=True)]
    return {path} | {
        "/".join(found[choice % len(found)] if found else part for part, found in zip(parts, options, strict=True))
        for choice in range(max(map(len, options)))
    }


@lru_cache(maxsize=4096)
def known_for(path: str, project: str, home: str) -> frozenset[str]:
    """The traits that `tables/paths.txt` gives a path."""
    full = "/" + at_home(path, home).lower().lstrip("/")
    # A project that itself lies in a folder called `build` or `tmp` is not disposable for that.
    inside = "/" + path[len(project) :].lower().lstrip("/") if project[1:] and under(path, project) else full
    traits = set()
    for trait, pattern in _trait_patterns():
        texts = {inside} if trait in ("disposable", "precious") else _spellings(full)
        if any(map(pattern.search, texts)):
            traits.add(trait)
    if "disposable" in traits:
        traits.discard("precious")
    if not is_known(path):
        traits.add("unresolved")
    return frozenset(traits)
