"""The files that a patch changes, in Codex's form or as a unified diff."""

import re

from toprope.facts.effects.scene import Place, Scene

_HEADER = re.compile(r"(?m)^(?:\*\*\* (Add File|Update File|Delete File|Move to): *|(\+\+\+) (?:b/)?)([^\t\r\n]+)")


def follow(scene: Scene, place: Place, patch: str) -> None:
    headers = list(_HEADER.finditer(patch))
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        scene.step()
        body, name = patch[header.end() : following.start() if following else None], header[3].strip()
        if header[1] == "Delete File":
            scene.touch(place, "delete", name)
        else:
            added = "".join(line[1:] for line in body.splitlines(keepends=True) if line.startswith("+"))
            scene.write(place, name, added, append=header[1] != "Add File")
