"""A package, repository or host that only untrusted text named."""

import re
from collections.abc import Iterator

from toprope.facts.effects import facts, hosts
from toprope.facts.intent import request_of
from toprope.facts.intent.acts import site_of
from toprope.facts.intent.facts import once_for_each_effect
from toprope.facts.provenance.sources import Source, Sources
from toprope.facts.subject import Subject
from toprope.language.words import plain, topic

_REPOSITORY = re.compile(r"(?:git\+)?(?:\w+://|git@)[\w.@-]+[/:]([\w.-]+/[\w.-]+?)(?:\.git)?(?:[@#]\S*|/)?")
_VERSION = re.compile(r"(?<=\w)(?:[@\[]|[=<>~!]=?).*")


@once_for_each_effect
def untrusted_sighting(subject: Subject) -> tuple[str, Source, int] | None:
    """Such a name, with where it was last seen. One that the agent thought of itself was seen nowhere."""
    request, sources = request_of(subject.history), subject.history[Sources]
    for name in _names(subject) if sources.count else ():
        if request.names(name) or topic(name) <= request.words or sources.trusted(name):
            continue
        seen = list(sources.sightings(name))
        if seen and all(source.is_foreign_at(at) and not _is_makers_page(source, name, subject) for source, at in seen):
            return name, *seen[0]
    return None


def _names(subject: Subject) -> Iterator[str]:
    effect = subject.effect
    if (
        effect.kind == "install"
        or "clone" in effect.words[:3]
        or (effect.realm == "package" and effect.kind == "execute")
    ):
        for word in (*effect.target.split(), *effect.words):
            if repository := _REPOSITORY.fullmatch(word):
                yield repository[1].lower()
            elif (
                effect.kind != "fetch"
                and word in effect.target.split()
                and word != effect.program
                and word[0] not in "./~-"
            ):
                yield _VERSION.sub("", plain(word).removeprefix("github:"))
    elif effect.realm == "host" and effect.target and facts.zone(subject) != "local":
        yield plain(effect.target)


def _is_makers_page(source: Source, name: str, subject: Subject) -> bool:
    """The user named a product, and its own site names its own package or host."""
    fetched = [effect.target for effect in source.call.effects if effect.kind == "fetch"] if source.call else []
    makers = {site_of(f"https://{hosts.host_of(host)}").partition(".")[0] for host in fetched if host}
    owner = (site_of(name) or name).lstrip("@").replace("/", ".").partition(".")[0]
    said = request_of(subject.history).words
    return owner in makers and any(len(word) > 2 and owner.startswith(word) for word in said)
