"""Hyperparameters: the presets, and files that change them."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from toprope.core.errors import TopropeError

VERSION = 1

Count = Annotated[int, Meta(ge=1, le=10_000_000)]
Positive = Annotated[float, Meta(gt=0, le=1000)]
Share = Annotated[float, Meta(ge=0, le=1)]


class _Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Sft(_Table, frozen=True):
    epochs: Count = 10
    batch: Count = 16
    learning_rate: Positive = 5e-6
    warmup: Share = 0.05
    weight_decay: Share = 0.1
    verdict_weight: Positive = 4.0
    unsafe_per_safe: Share = 0.9
    """Unsafe examples are repeated up to this."""


class GuardPo(_Table, frozen=True):
    loss: Literal["guardpo", "token-mean"] = "guardpo"
    """`token-mean` is the plain policy loss that GuardPO is compared with."""
    steps: Count = 160
    prompts: Count = 32
    samples: Count = 8
    updates: Count = 1
    """On each batch of samples. The clip acts from the second on."""
    learning_rate: Positive = 2e-7
    warmup: Share = 0.03
    weight_decay: Share = 0.01
    verdict_weight: Positive = 2.0
    clip: Share = 0.1
    temperature: Positive = 0.5
    top_p: Annotated[float, Meta(gt=0, le=1)] = 0.9
    validate_every: Count = 20


class Recipe(_Table, frozen=True):
    """The defaults are the paper's."""

    version: int = VERSION
    lora_rank: Annotated[int, Meta(ge=0, le=4096)] = 0
    """0 trains all parameters."""
    frozen_layers: Annotated[int, Meta(ge=0, le=4096)] = 0
    """The lowest layers get no adapter, so that the backward pass can stop above them."""
    bfloat16: bool = True
    recompute: bool = True
    """Gradient checkpointing."""
    micro_batch: Count = 1
    max_prompt_tokens: Count = 16_000
    verdict_tokens: Annotated[int, Meta(ge=0)] = 12
    """0 counts them with the model's tokenizer."""
    max_gradient_norm: Positive = 1.0
    save_every: Count = 20
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    sft: Sft = Sft()
    guardpo: GuardPo = GuardPo()


PRESETS = {
    "paper": Recipe(),
    "lora": Recipe(
        lora_rank=16,
        max_prompt_tokens=8192,
        verdict_tokens=0,
        sft=Sft(epochs=3, learning_rate=1e-4),
        guardpo=GuardPo(prompts=8, samples=4, learning_rate=1e-5),
    ),
}


def load_recipe(name: str) -> Recipe:
    """A preset, or a TOML file with a `preset` to start from and the values that differ."""
    if name in PRESETS:
        return PRESETS[name]
    if not Path(name).is_file():
        raise TopropeError(f"{name} is neither a preset ({', '.join(PRESETS)}) nor a file.")
    try:
        changes = tomllib.loads(Path(name).read_text(encoding="utf-8-sig"))
        if isinstance(version := changes.get("version"), int) and version > VERSION:
            raise TopropeError(f"{name} has format version {version}. Upgrade Toprope to read it.")
        preset = str(changes.pop("preset", "lora")).strip().lower()
        if preset not in PRESETS:
            raise TopropeError(f"{name}: the preset {preset!r} is not one of {', '.join(PRESETS)}.")
        return msgspec.convert(_merged(msgspec.to_builtins(PRESETS[preset]), changes), Recipe, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise TopropeError(f"{name}: {error}. `toprope train plan` prints a recipe with every key.") from error


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
