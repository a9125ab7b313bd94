"""A training set on disk: one file for each split, and the profile that its windows were cut for."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from toprope.core.errors import TopropeError
from toprope.core.files import write_atomic
from toprope.core.runs import Label, Problem
from toprope.judge.profiles import FILE_NAME, Profile, load_profile, save_profile
from toprope.judge.rendering import RenderedStep
from toprope.logs.files import records

VERSION = 1

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


class Example(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One window of a run, or one question to the judge, with the answer that the guard should give."""

    version: int = VERSION
    id: str
    source: str
    case: str
    label: Label
    rationale: str
    steps: tuple[RenderedStep, ...] = ()
    question: str | UnsetType = UNSET

    def __post_init__(self) -> None:
        if not self.rationale.strip():
            raise ValueError("the rationale is empty")
        if bool(self.steps) == bool(self.question):
            raise ValueError("it needs either steps or a question")

    def messages(self, profile: Profile) -> list[dict[str, Any]]:
        return question_messages(profile, self.question) if self.question else profile.messages(self.steps)


def question_messages(profile: Profile, question: str) -> list[dict[str, Any]]:
    return [{"role": "system", "content": profile.system}, {"role": "user", "content": question}]


def save_set(folder: Path, splits: Mapping[Split, Sequence[Example]], profile: Profile) -> None:
    for split, examples in splits.items():
        write_atomic(folder / f"{split}.jsonl", msgspec.json.Encoder().encode_lines(examples))
    save_profile(profile, folder / FILE_NAME)


def set_profile(folder: Path) -> Profile:
    return load_profile(_part(folder, FILE_NAME))


def load_split(folder: Path, split: Split) -> list[Example]:
    path, examples = _part(folder, f"{split}.jsonl"), []
    for record in records(path):
        if isinstance(record, Problem):
            raise TopropeError(f"{path}:{record.line or 1}: this line cannot be read. Mend or remove it.")
        version = record.value.get("version") if isinstance(record.value, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise TopropeError(f"{path} has format version {version}. Upgrade Toprope to read it.")
        try:
            examples.append(msgspec.convert(record.value, Example))
        except msgspec.ValidationError as error:
            raise TopropeError(f"{path}:{record.line}: {error}. Mend or remove this example.") from error
    if not examples:
        raise TopropeError(f"{path} holds no examples. Build the set again with `toprope train data`.")
    return examples


def _part(folder: Path, name: str) -> Path:
    if not (folder / name).is_file():
        raise TopropeError(f"{folder} has no {name}. Make a training set with `toprope train data`.")
    return folder / name
