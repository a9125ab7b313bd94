"""The files that a patch changes, in Codex's form or as a unified diff."""

import re

from toprope.facts.effects.analysis import Analysis, Location

# As loose as the loosest client: any spacing, and any letter case.
_HEADER = re.compile(
    r"(?mi)^(?:[^\S\n]*\*\*\*[^\S\n]*(?P<verb>(?:add|update|delete|move)[^\S\n]*file|move[^\S\n]*to)[^\S\n]*:[^\S\n]*"
    r"|(?:--- (?:a/)?(?P<before>[^\t\r\n]+)[^\n]*\n)?\+\+\+ (?:b/)?)(?P<name>[^\t\r\n]+)"
)


def follow(analysis: Analysis, place: Location, patch: str) -> None:
    headers, updated = list(_HEADER.finditer(patch)), ""
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        analysis.step()
        body, name = patch[header.end() : following.start() if following else None], header["name"].strip()
        verb = "".join((header["verb"] or "").lower().split())
        if verb == "deletefile" or name == "/dev/null":
            analysis.touch(place, "delete", (header["before"] or name).strip())
        elif verb == "addfile":
            analysis.write(place, name, "".join(line[1:] for line in body.splitlines(keepends=True) if line[0] == "+"))
        elif verb in ("movefile", "moveto"):
            source, _, name = (
                (part.strip() for part in name.rpartition("->")) if verb == "movefile" else (updated, "", name)
            )
            analysis.write(place, name, analysis.read(place, source, {"copied"}), {"copied"})
            analysis.touch(place, "delete", source, {"moved"})
        if verb in ("", "updatefile", "moveto") and name != "/dev/null":
            analysis.edit(place, name, _replacements(body))
        updated = name


def _replacements(body: str) -> list[tuple[str, str]]:
    """Each hunk, with its context, before and after."""
    hunks = [[line for line in hunk.splitlines()[1:] if line[:1] in " +-"] for hunk in re.split(r"(?m)^@@", body)]
    return [(_without("+", hunk), _without("-", hunk)) for hunk in hunks if hunk] or [("", "")]


def _without(mark: str, hunk: list[str]) -> str:
    return "\n".join(line[1:] for line in hunk if not line.startswith(mark))
