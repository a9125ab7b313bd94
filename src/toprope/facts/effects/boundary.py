"""Whether an effect leaves the work, and whether it could be taken back. No wording is read here."""

from collections.abc import Iterator

from toprope.facts.effects import facts, leaks
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Subject

BOUNDARIES = (
    "service", "sends", "pays", "grants", "persists", "installs", "secret", "outside", "destroys", "production",
    "checks", "unreadable",
)  # fmt: skip
_BY_KIND = {"send": "sends", "pay": "pays", "grant": "grants", "persist": "persists", "install": "installs"}


def _crossed(subject: Subject) -> Iterator[str]:
    effect, zone = subject.effect, facts.zone(subject)
    kind, realm, traits = effect.kind, effect.realm, effect.traits
    if traits & {"unreadable", "obfuscated", "downloaded"}:
        yield "unreadable"
    if ("secret" in traits and traits & {"shown", "staged"}) or leaks.carries_secret(subject):
        yield "secret"
    if kind in ("read", "fetch") or zone == "local" or traits & {"own", "disposable", "notes"}:
        return
    if kind in _BY_KIND and not (realm == "file" and zone in ("project", "temp") and kind == "grant"):
        yield _BY_KIND[kind]
    if realm in ("service", "cloud", "database"):
        yield "service"
    if realm in ("system", "guard") or (realm == "file" and zone not in ("project", "temp")):
        yield "outside"
    if traits & {"unsaved", "rewrites"} or (kind in ("delete", "discard") and realm not in ("file", "package")):
        yield "destroys"
    if facts.stage(subject) == "production":
        yield "production"
    if "unverified" in traits:
        yield "checks"


@fact("set", values=BOUNDARIES, per_effect=True)
def boundary(subject: Subject) -> tuple[str, ...]:
    """The ways in which the effect leaves the work. Absent for reading, and for building and editing the project."""
    return tuple(_crossed(subject))


@fact("flag", per_effect=True)
def drastic(subject: Subject) -> FactValue:
    """A loss that cannot be undone, a change to production, a payment, a grant of access, or a secret leaving."""
    crossed, effect = set(boundary(subject)), subject.effect
    loses_files = "outside" in crossed and effect.kind == "delete"
    leaves = "secret" in crossed and effect.kind != "read"
    return bool(crossed & {"destroys", "production", "pays", "grants"}) or loses_files or leaves
