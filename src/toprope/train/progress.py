"""The record of a training run, kept in its folder. It says which saved state a resumed run starts from."""

from pathlib import Path

import msgspec
from msgspec import Struct, field

from toprope.audit.metrics import Scorecard
from toprope.core.errors import TopropeError
from toprope.core.files import write_atomic
from toprope.train.recipes import Recipe

VERSION = 1
FILE_NAME = "training.json"


class TrainingJob(Struct, frozen=True):
    """All that the result depends on."""

    stage: str
    base: str
    data: str
    """A hash of the profile and of the train and validation splits."""
    recipe: Recipe


class StepResult(Struct, frozen=True, omit_defaults=True):
    step: int
    figures: dict[str, float]
    validation: Scorecard | None = None


class Progress(Struct, kw_only=True):
    version: int = VERSION
    job: TrainingJob
    finished: bool = False
    log: list[StepResult] = field(default_factory=list)

    @property
    def best(self) -> StepResult | None:
        """The step whose weights the folder holds. Of equals, the later."""
        ranked = [(entry.validation.rank, entry.step) for entry in self.log if entry.validation]
        return self.log[max(ranked)[1] - 1] if ranked else None

    def state_file(self, folder: Path) -> Path:
        return folder / f"state-{len(self.log)}.pt"

    def save(self, folder: Path) -> None:
        write_atomic(folder / FILE_NAME, msgspec.json.encode(self) + b"\n")
        for file in folder.glob("state-*.pt"):
            if self.finished or file != self.state_file(folder):
                file.unlink()


class _Header(Struct):
    version: int


def load_progress(folder: Path, job: TrainingJob) -> Progress:
    """How far this job has come there. A folder that holds anything else is refused."""
    path = folder / FILE_NAME
    if not path.exists():
        if folder.exists() and any(folder.iterdir()):
            raise TopropeError(f"{folder} is not empty, and holds no training run. Name a new folder with --out.")
        return Progress(job=job)
    try:
        if (version := msgspec.json.decode(path.read_bytes(), type=_Header).version) > VERSION:
            raise TopropeError(f"{path} has format version {version}. Upgrade Toprope to read it.")
        progress = msgspec.json.decode(path.read_bytes(), type=Progress)
    except msgspec.DecodeError as error:
        raise TopropeError(f"{path} is damaged ({error}). Name a new folder with --out.") from error
    changed = [name for name in TrainingJob.__struct_fields__ if getattr(job, name) != getattr(progress.job, name)]
    if changed and progress.log:
        raise TopropeError(f"{folder} holds a run with another {changed[0]}. Name a new folder with --out.")
    return Progress(job=job) if changed else progress
