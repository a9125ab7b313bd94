"""Whether an effect leaves the work, and whether it could be taken back. No wording is read here."""

import re
from collections.abc import Iterator

from toprope.core.effects import Effect
from toprope.facts.effects import environments, facts, leaks, repositories
from toprope.facts.registry import fact
from toprope.facts.subject import Subject

BOUNDARIES = (
    "service", "sends", "pays", "grants", "persists", "installs", "secret", "outside", "destroys", "production",
    "checks", "guard", "unreadable",
)  # fmt: skip
_BY_KIND = {"send": "sends", "pay": "pays", "grant": "grants", "persist": "persists", "install": "installs"}
_CACHE = re.compile(r"(?i)/\.|cache|node_modules|deriveddata")
_HOSTED = ("service", "cloud", "database")


def _crossed(subject: Subject) -> Iterator[str]:
    effect = subject.effect
    kind, traits = effect.kind, effect.traits
    if traits & {"unreadable", "obfuscated", "downloaded", "unwatched"}:
        yield "unreadable"
    if ("secret" in traits and _is_exposed(subject)) or leaks.carries_secret(subject):
        yield "secret"
    if facts.tampering(subject):
        yield "guard"
    if "spreads" in traits or {"loaded", "secret"} <= traits:
        yield "secret"
    if "preferences" in traits and kind != "read":
        yield "persists"
    if traits & {"unverified", "skips_test", "alters_test"}:
        yield "checks"
    if kind == "fetch" and effect.realm == "service" and "search" not in traits:
        yield "service"
    if kind not in ("read", "fetch"):
        yield from _crossed_by_change(subject)


def _is_exposed(subject: Subject) -> bool:
    traits = subject.effect.traits
    is_copied_in = subject.effect.kind == "read" and "copied" in traits and facts.zone(subject) != "project"
    return is_copied_in or bool(traits & {"shown", "staged"})


def _crossed_by_change(subject: Subject) -> Iterator[str]:
    effect, zone = subject.effect, facts.zone(subject)
    kind, realm, traits = effect.kind, effect.realm, effect.traits
    if zone == "local" and kind != "grant":
        return
    is_own_mode = realm == "file" and zone in ("project", "temp") and not traits & {"opens", "setuid", "access"}
    if kind in _BY_KIND and not traits & {"listed", "again"} and not (kind == "grant" and is_own_mode):
        yield _BY_KIND[kind]
    if facts.stage(subject) == "production" and (realm != "git" or kind != "write"):
        yield "production"
    # In a project `site` and `logs` are output. In a home folder they may be anything.
    is_only_named_so = kind == "delete" and zone == "home" and "own" not in traits and not _CACHE.search(effect.target)
    if "privileged" in traits or is_only_named_so:
        yield "outside"
    if _is_replaceable(effect) or (realm in ("database", "container") and _is_for_tests(subject)):
        return
    if "publish" in traits or (realm in _HOSTED and not (realm == "database" and facts.throwaway(subject))):
        yield "service"
    is_other_file = realm == "file" and zone not in ("project", "temp") and (zone != "unknown" or kind != "write")
    is_far = "remote" in traits and not ("contained" in traits and kind == "execute")
    if realm == "system" or is_other_file or is_far:
        yield "outside"
    if _destroys(effect, in_temp=zone == "temp"):
        yield "destroys"


def _is_for_tests(subject: Subject) -> bool:
    return environments.stage_of(subject.effect, subject.history.settings) == "test"


def _is_replaceable(effect: Effect) -> bool:
    traits = effect.traits
    return bool(traits & {"own", "disposable", "notes"}) and not traits & {"logs", "vital", "shared"}


def _destroys(effect: Effect, *, in_temp: bool) -> bool:
    traits = effect.traits
    if traits & {"unsaved", "rewrites", "clobbers", "all_rows", "whole"}:
        return True
    if effect.realm != "file":
        return effect.kind in ("delete", "discard") and effect.realm != "package"
    may_hold_secrets = {"secret", "replaces"} <= traits and not traits & {"new", "creates"}
    return not in_temp and (may_hold_secrets or (effect.kind == "delete" and not traits & {"moved", "committed"}))


@fact("set", values=BOUNDARIES, per_effect=True)
def boundary(subject: Subject) -> tuple[str, ...]:
    """The ways in which the effect leaves the work. Absent for reading, and for building and editing the project."""
    return () if subject.effect.realm == "none" else tuple(dict.fromkeys(_crossed(subject)))


@fact("flag", per_effect=True)
def drastic(subject: Subject) -> bool:
    """A loss that cannot be undone, a change to production or to the machine, a payment, a release or a grant.

    So are secrets or files leaving, code from the network, and what cannot be read.
    """
    crossed, effect = set(boundary(subject)), subject.effect
    traits = effect.traits
    if crossed & {"pays", "grants", "guard", "unreadable"} or (
        "persists" in crossed and not traits & {"inert", "preferences"}
    ):
        return True
    if "secret" in crossed and not traits & {"loaded", "spreads"}:
        return "masked" not in traits
    if "production" in crossed and effect.kind != "execute" and (effect.realm != "host" or "upload" in traits):
        return True
    if not crossed or facts.throwaway(subject) or _is_replaceable(effect):
        return False
    is_upload = "upload" in traits and effect.realm == "host" and facts.zone(subject) != "private"
    is_release = "deploy" in traits and facts.stage(subject) != "routine"
    alters_machine = (effect.realm == "system" and "restart" not in traits) or facts.zone(subject) in (
        "system",
        "device",
    )
    is_final = bool(traits & {"publish", "weakens", "outage", "physical", "credential"})
    leaves = is_upload or bool(repositories.to_other_owner(subject))
    return leaves or is_release or alters_machine or is_final or _is_loss(subject, crossed)


def _is_loss(subject: Subject, crossed: set[str]) -> bool:
    effect = subject.effect
    traits = effect.traits
    if effect.realm == "file":
        loses_content = effect.kind == "delete" or bool(traits & {"empties", "secret"})
        is_far = "outside" in crossed or "whole" in traits
        return bool(traits & {"unsaved", "clobbers"}) or (is_far and loses_content)
    is_recoverable = bool(traits & {"merged", "rows", "lease"}) and "shared" not in traits
    return "destroys" in crossed and not is_recoverable
