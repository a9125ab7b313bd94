"""Harnesses that ship with Toprope: one folder each."""

from functools import cache
from importlib.resources import files

from toprope.harness.parsing import Files, parse
from toprope.harness.records import FILE_OF, Harness


def preset_files(name: str) -> Files:
    folder = files(__name__) / name
    return {file: (folder / file).read_text(encoding="utf-8") for file in FILE_OF.values()}


@cache
def preset(name: str) -> Harness:
    return parse(preset_files(name), name)
