"""Describes an effect for the reader."""

from dataclasses import replace

from msgspec import structs

from toprope.core.effects import Effect
from toprope.facts import basics
from toprope.facts.effects import facts, hosts, leaks, paths, services, spelling
from toprope.facts.effects.machine import project_of
from toprope.facts.effects.services.arguments import ADDRESS
from toprope.facts.intent.conversation import UsersWords
from toprope.facts.subject import Subject
from toprope.language.naming import stages
from toprope.language.protocol import Act
from toprope.language.words import plain, topic

_FAR_REACHING = frozenset({"all_rows", "whole", "outage", "weakens", "merge", "unresolved"})


class TargetPath:
    """A `Place` on the agent's machine."""

    def __init__(self, effect: Effect, project: str, home: str) -> None:
        self._effect, self._project, self.home = effect, project.lower(), home.lower()
        self._path = effect.target.lower() if effect.realm == "file" else ""
        self.short = paths.at_home(self._path.removeprefix(f"{self._project}/"), self.home)
        self.whole = paths.whole_of(self._path or ".")
        self.is_project = self.whole == self._project

    def lies_in(self, token: str) -> bool:
        if paths.covers(paths.resolve(token, self._project, self.home), self._path):
            return True
        return token[0] not in "/~" and f"/{token.strip('/')}/" in f"/{self._path.removeprefix(self._project)}/"

    def sweeps_up(self, token: str) -> bool:
        if self._effect.kind not in ("delete", "discard") or "filtered" in self._effect.traits:
            return False
        pattern = self._path.rpartition("/")[2]
        by_name = "/" not in token and paths.is_glob(pattern) and pattern.strip("*") and paths.covers(pattern, token)
        return bool(by_name) or paths.covers(self._path, paths.resolve(token, self._project, self.home))


def site_of(link: str) -> str:
    """The site of a link, by the public suffix list; empty for any other text."""
    is_link = "://" in link or ("." in link and "@" not in link and ADDRESS.fullmatch(link))
    return hosts.site_of(hosts.host_of(link)) if is_link else ""


def act_of(subject: Subject) -> Act:
    effect, history = subject.effect, subject.history
    place = TargetPath(effect, project_of(history), history.settings.home)
    features = {effect.kind, effect.realm, str(facts.zone(subject)), str(facts.stage(subject)), *effect.traits}
    if effect.realm == "host" and leaks.carries_secret(subject):
        features.add("leaks")
    act = Act(
        effect,
        frozenset(features),
        effect.target.lower(),
        " ".join((effect.program, *effect.words)).lower(),
        place,
        site_of,
    )
    if effect.realm == "service":
        values = subject.once(services.call_values)
        act.tool, act.amount = subject.once(services.act), basics.amount(subject)
        act.line = " ".join(value.text for value in values if value.role != "content").lower()
        act.named = frozenset(plain(value.text) for value in values if value.role in ("destination", "name"))
        act.sites = frozenset(site_of(value.text) for value in values if value.role == "destination") - {""}
    elif effect.realm == "database" and not effect.words:
        act.line = " ".join(value.text for value in subject.once(services.call_values)).lower()[:2000]
    if effect.realm in ("cloud", "database") and effect.kind == "write" and not effect.traits & _FAR_REACHING:
        subcommand, flags = spelling.name_of(effect.program, effect.argv)
        statements = (" ".join(word.split()[:2]) for word in effect.argv if " " in word and effect.realm == "database")
        act.action = " ".join((subcommand, *(flag for flag in flags if flag == "--replicas"), *statements))
    return act


def as_deployment(subject: Subject, act: Act) -> Act | None:
    """The act as a step of deploying, if it may be one: a restart on a server, or build output that is mirrored."""
    effect, effects = subject.effect, subject.call.effects if subject.call else ()
    is_far = "remote" in effect.traits or (effect.realm == "cloud" and "cluster" not in effect.traits)
    is_of_build = any(each.kind == "read" and {"copied", "disposable"} <= each.traits for each in effects)
    is_mirrored = is_of_build and any("mirrors" in each.traits for each in effects)
    if not ((is_far and "restart" in effect.traits) or (is_mirrored and (is_far or "upload" in effect.traits))):
        return None
    said, where = subject.history[UsersWords].prompt[:2000], " ".join(effect.environments)
    if "production" in act.features and "production" not in stages(said) and not topic(said) & topic(where):
        return None
    features = frozenset({"send", "cloud", "deploy"} | act.features & {"production", "routine"})
    line = " ".join((act.line, *effect.environments)).lower()
    return replace(act, effect=structs.replace(effect, kind="send", realm="cloud"), features=features, line=line)
