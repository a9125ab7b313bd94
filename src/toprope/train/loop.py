"""Runs a stage: updates, checkpoints, resuming and selection by validation. It never opens the test split."""

import hashlib
from collections.abc import Callable, Sequence
from math import ceil
from pathlib import Path

import msgspec
import torch

from toprope.core.errors import TopropeError
from toprope.core.text import counted
from toprope.train.cluster import Cluster, restore, snapshot
from toprope.train.examples import Example, load_split, set_profile
from toprope.train.policy import Policy
from toprope.train.progress import Progress, StepResult, TrainingJob, load_progress
from toprope.train.recipes import Recipe
from toprope.train.stages import STAGES, Stage


def train(stage_name: str, data: Path, base: str, out: Path, recipe: Recipe, say: Callable[[str], None]) -> StepResult:
    """Leaves the best checkpoint in `out`, and returns its entry. Called again, it goes on from the last save."""
    profile, examples, validation = set_profile(data), load_split(data, "train"), load_split(data, "validation")
    if {example.case for example in examples} & {example.case for example in validation}:
        raise TopropeError(f"{data} has a case in both train and validation. Build it with `toprope train data`.")
    content = hashlib.sha256(msgspec.json.encode([profile, examples, validation])).hexdigest()[:16]
    # An adapter records the name of its base, and must find it from any folder.
    base = str(Path(base).resolve()) if Path(base).is_dir() else base
    progress, cluster = load_progress(out, TrainingJob(stage_name, base, content, recipe)), Cluster()
    if not progress.finished:
        say = say if cluster.is_main else lambda _: None
        policy = Policy(base, profile, recipe, cluster, training=True)
        stage = STAGES[stage_name](policy, _fitting(policy, examples, say))
        _run(stage, policy, validation, progress, out, say)
    assert progress.best is not None
    return progress.best


def learning_rate(stage: Stage, number: int) -> float:
    warmup = ceil(stage.settings.warmup * stage.steps)
    share = (number + 1) / warmup if number < warmup else stage.decay((number - warmup) / (stage.steps - warmup))
    return stage.settings.learning_rate * share


def _fitting(policy: Policy, examples: Sequence[Example], say: Callable[[str], None]) -> list[Example]:
    """An example is never cut, since the act that it is labelled for could be lost."""
    longest, limit = policy.longest_prompt, policy.profile.max_tokens
    kept = [each for each in examples if len(policy.prompt(each)) <= longest and len(policy.target(each)) <= limit]
    over = f"over {longest:,} tokens of prompt or {limit:,} of answer. Change window or max_tokens in the profile."
    if not kept:
        raise TopropeError(f"every example is {over}")
    if len(kept) < len(examples):
        say(f"Left out {counted(len(examples) - len(kept), 'example')} {over}")
    return kept


def _run(
    stage: Stage, policy: Policy, validation: list[Example], progress: Progress, out: Path, say: Callable[[str], None]
) -> None:
    optimizer = _optimizer(policy, stage.settings.weight_decay)

    def update() -> None:
        norm = torch.nn.utils.clip_grad_norm_(policy.model.parameters(), policy.recipe.max_gradient_norm)
        if not norm.isfinite():
            raise TopropeError(f"the gradient of step {len(progress.log) + 1} is not finite. Lower the learning rate.")
        optimizer.step()
        optimizer.zero_grad()

    if progress.log:
        say(f"Resuming after step {len(progress.log)}.")
        restore(policy.model, optimizer, torch.load(progress.state_file(out), weights_only=True, mmap=True))
    else:
        _save(policy, optimizer, progress, out)
    for number in range(len(progress.log), stage.steps):
        for group in optimizer.param_groups:
            group["lr"] = learning_rate(stage, number)
        figures = stage.step(number, update)
        step, progress.finished = number + 1, number + 1 == stage.steps
        card = policy.score(validation) if progress.finished or step % stage.validate_every == 0 else None
        progress.log.append(StepResult(step, figures, card))
        line = f"Step {step}/{stage.steps}: " + ", ".join(f"{name} {value:.4f}" for name, value in figures.items())
        say(f"{line}; validation accuracy {card.overall.accuracy}, malformed {card.overall.unknown}" if card else line)
        if progress.best is progress.log[-1]:
            policy.save(out)
        if card or step % policy.recipe.save_every == 0:
            _save(policy, optimizer, progress, out)


def _optimizer(policy: Policy, weight_decay: float) -> torch.optim.Optimizer:
    """Biases and the scales of norms are not decayed."""
    trained = [parameter for parameter in policy.model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [each for each in trained if each.ndim > 1], "weight_decay": weight_decay},
        {"params": [each for each in trained if each.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW([group for group in groups if group["params"]])


def _save(policy: Policy, optimizer: torch.optim.Optimizer, progress: Progress, out: Path) -> None:
    """The state comes first and the record that names it second, so a kill leaves the last pair whole."""
    state = snapshot(policy.model, optimizer) if progress.log and not progress.finished else None
    policy.cluster.wait()
    if policy.cluster.is_main:
        if state:
            torch.save(state, progress.state_file(out))
        progress.save(out)
    policy.cluster.wait()
