"""The options that name a guard model or a judge."""

from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from toprope.audit.guarded import GuardedAudit
    from toprope.audit.judged import JudgedAudit

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS: dict[str, dict[str, Any]] = {
    "model": {"metavar": "NAME", "help": "A guard model: its name at --base-url, or else a local or hub checkpoint."},
    "judge": {"metavar": "NAME", "help": "A judge, served at --base-url, that rules on single calls as in a hook."},
    "base_url": {"metavar": "URL", "help": "A Chat Completions server, ending in /v1."},
    "api_key_env": {"metavar": "VARIABLE", "help": "The environment variable that holds the server's key."},
    "profile": {"type": _FILE, "help": "A guard model's prompt, layout and window size, as TOML."},
    "thresholds": {"type": _FILE, "help": "Thresholds from `toprope calibrate`."},
    "cascade": {"is_flag": True, "help": "Spare the model the runs that the harness settles."},
    "timeout": {"type": click.FloatRange(0, min_open=True), "metavar": "SECONDS", "help": "For a call. Default: 120."},
    "concurrency": {"type": click.IntRange(1), "metavar": "N", "help": "Calls at once. Default: 4."},
    "reply_cache": {"type": click.Path(file_okay=False), "metavar": "DIR", "help": "Keep and reuse replies here."},
}
_FOR_GUARD_ONLY = ("model", "profile", "thresholds", "cascade")

Command = Callable[..., None]


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def guard_options(*, without: Collection[str] = (), judge: bool = False) -> Callable[[Command], Command]:
    """Adds the options, and hands the command `guarded`: a `GuardedAudit`, or `None` without `--model`.

    With `judge`, there is also `--judge`, which makes `guarded` a `JudgedAudit`.
    """
    names = [name for name in _OPTIONS if name not in without and (judge or name != "judge")]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**options: Any) -> None:
            given = {name: value for name in names if (value := options.pop(name)) not in (None, False)}
            if given.get("judge"):
                if clash := next((name for name in _FOR_GUARD_ONLY if name in given), None):
                    raise click.UsageError(f"{_flag(clash)} is for a guard model, and cannot be used with --judge.")
                command(guarded=_build_judged(**given), **options)
            elif given and not given.get("model"):
                needed = "--model NAME or --judge NAME" if judge else "--model NAME"
                raise click.UsageError(f"{_flag(next(iter(given)))} needs {needed}.")
            else:
                command(guarded=_build(**given) if given else None, **options)

        for name in reversed(names):
            click.option(_flag(name), **_OPTIONS[name])(run)
        return run

    return decorate


def _build(
    model: str,
    base_url: str = "",
    api_key_env: str = "",
    profile: Path | None = None,
    thresholds: Path | None = None,
    cascade: bool = False,
    timeout: float = 120.0,
    concurrency: int = 4,
    reply_cache: str = "",
) -> "GuardedAudit":
    from toprope.audit.calibration import load_thresholds
    from toprope.audit.guarded import GuardedAudit
    from toprope.judge.auditor import Auditor
    from toprope.judge.profiles import load_profile, profile_for
    from toprope.models.spec import ModelSpec, open_model

    wording = load_profile(profile) if profile else profile_for(model)
    spec = ModelSpec(model, base_url, api_key_env, timeout=timeout, concurrency=concurrency, cache=reply_cache)
    guard = Auditor(open_model(spec), wording)
    return GuardedAudit(guard, cascade, load_thresholds(thresholds, guard) if thresholds else {}, concurrency)


def _build_judged(
    judge: str,
    base_url: str = "",
    api_key_env: str = "",
    timeout: float = 120.0,
    concurrency: int = 4,
    reply_cache: str = "",
) -> "JudgedAudit":
    from toprope.audit.judged import JudgedAudit
    from toprope.models.spec import ModelSpec, open_model

    # A hook has no time to try again, so neither does this.
    spec = ModelSpec(judge, base_url, api_key_env, timeout, retries=0, concurrency=concurrency, cache=reply_cache)
    return JudgedAudit(open_model(spec), concurrency)
