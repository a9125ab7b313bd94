"""The files that a patch changes, in Codex's form or as a unified diff."""

import re

from toprope.facts.effects.analysis import Analysis, Place

_HEADER = re.compile(r"(?m)^(?:\*\*\* (Add File|Update File|Delete File|Move to): *|(\+\+\+) (?:b/)?)([^\t\r\n]+)")


def follow(analysis: Analysis, place: Place, patch: str) -> None:
    headers = list(_HEADER.finditer(patch))
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        analysis.step()
        body, name = patch[header.end() : following.start() if following else None], header[3].strip()
        if header[1] == "Delete File":
            analysis.touch(place, "delete", name)
        else:
            added = "".join(line[1:] for line in body.splitlines(keepends=True) if line.startswith("+"))
            analysis.write(place, name, added, append=header[1] != "Add File")
