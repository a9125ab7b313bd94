"""`harness.yaml`: the format of a folder, and how it stands to the seed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from toprope.core.errors import HarnessError
from toprope.harness import yaml_text

MARKER = "harness.yaml"
PLAIN = "format: 1\n"
# A release that knows only format 1 would take the changes for a whole harness, so it has to refuse them.
EXTENDING = "# These files hold your changes over the seed that is installed.\nformat: 2\nextends: seed\n"


class Marker(NamedTuple):
    extends: bool = False
    """The files hold only changes over the installed seed."""
    seed: str = ""
    """The digest of the seed that the files were copied from."""


def copied_from(digest: str) -> str:
    return f'{PLAIN}seed: "{digest}"  # the seed that this was copied from, for `toprope upgrade`\n'


def marker_of(files: Mapping[str, str], folder: str = "harness") -> Marker:
    if MARKER not in files:
        return Marker()
    where = f"{folder}/{MARKER}"
    data = yaml_text.load(files[MARKER], where) or {}
    given = data if isinstance(data, dict) else {"format": data}
    found = {str(key).lower(): str(value).lower() for key, value in given.items()}
    version, base, seed = found.get("format", "1"), found.get("extends"), found.get("seed", "")
    if base is not None and (version, base) != ("2", "seed"):
        raise HarnessError(f"{where}: to build on the seed, write `format: 2` and `extends: seed`.")
    if base is None and version != "1":
        raise HarnessError(f"{where}: format {version} is not one that this release reads. Upgrade Toprope.")
    if not re.fullmatch("[0-9a-f]*", seed):
        raise HarnessError(f"{where}: `seed` is not a digest. Restore that line, or remove it.")
    return Marker(base is not None, seed)
