"""Follows secret values from the results that showed them to the calls that send them out."""

import base64
import re
from collections import deque
from collections.abc import Iterator
from urllib.parse import unquote

from toprope.core import secrets
from toprope.core.events import Observation
from toprope.core.secrets.known import pieces
from toprope.facts.effects.hosts import site_of
from toprope.facts.effects.workspace import Workspace
from toprope.facts.history import History
from toprope.facts.registry import TEXT, Cut, FactValue, cleaner, fact
from toprope.facts.subject import Subject
from toprope.facts.trackers import Tracker, tracker
from toprope.facts.values import leaves

SHORTEST = 6
MOST_UNREAD = 200
"""Results are searched only when something is about to go out, or when this many have piled up."""

_ENCODED = re.compile(r"[A-Za-z0-9+/_-]{12,}")


def _fingerprints(text: str, key: bytes, secret_file: bool = False) -> Iterator[tuple[str, int]]:
    """Each secret in the text, sealed or raw, and where it starts."""
    yield from ((found[1], found.start()) for found in secrets.SEALED.finditer(text))
    spans = secrets.file_values(text) if secret_file else secrets.find(text)
    yield from ((secrets.fingerprint(text[a:b], key), a) for a, b in spans if b - a >= SHORTEST)


@tracker
class SecretsSeen(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self._unread: deque[tuple[str, str, bool]] = deque()
        self._homes: dict[str, str] = {}

    def heard(self, subject: Subject) -> None:
        if isinstance(subject.event, Observation) and subject.call:
            hosts = " ".join(effect.target for effect in subject.call.effects if effect.realm == "host")
            secret_file = any({"secret", "shown"} <= effect.traits for effect in subject.call.effects)
            self._unread.append((subject.event.text, hosts, secret_file))
            # Live, each is read as it comes, so that no one call waits for all of them.
            if len(self._unread) > MOST_UNREAD or self.history.probe:
                self._read()

    def _read(self) -> None:
        text, hosts, secret_file = self._unread.popleft()
        for fingerprint, start in _fingerprints(text, self.history.settings.secret_key, secret_file):
            label = text[max(0, start - 60) : start].rpartition("\n")[2]
            self._homes.setdefault(fingerprint, f"{hosts} {label}".lower())

    @property
    def homes(self) -> dict[str, str]:
        """For each secret's fingerprint, where it belongs: the host that gave it out, and the words before it."""
        while self._unread:
            self._read()
        return self._homes


def _readings(text: str) -> Iterator[str]:
    """The text, and what it says once the usual encodings are undone."""
    yield from (text, text[::-1], unquote(text))
    for run in _ENCODED.findall(unquote(text)) + re.findall(r"[A-Za-z0-9]{12,}", text):
        if re.fullmatch(r"(?:[0-9a-fA-F]{2})+", run):
            yield bytes.fromhex(run).decode(errors="replace")
        yield base64.urlsafe_b64decode(run[: len(run) - (len(run) % 4 == 1)] + "==").decode(errors="replace")


def _carried(subject: Subject) -> set[str]:
    """The homes of the known secrets that are in the call, or in files of the agent's that it sends."""
    homes, key = subject.history[SecretsSeen].homes, subject.history.settings.secret_key
    if not homes or subject.call is None:
        return set()
    contents = subject.history[Workspace].state.contents
    texts = [str(value) for _, value in leaves(subject.arguments)]
    texts += [contents[word] for effect in subject.call.effects for word in effect.words if word in contents]
    texts += [word for effect in subject.call.effects if effect.realm == "host" for word in effect.words]
    whole = "\n".join(_readings("\n".join(texts)))
    found = {secrets.fingerprint(piece, key) for piece in pieces(whole)}
    found.update(fingerprint for fingerprint, _ in _fingerprints(whole, key))
    return {homes[fingerprint] for fingerprint in found & homes.keys()}


@fact("flag", per_effect=True)
def carries_secret(subject: Subject) -> FactValue:
    """What goes out holds a secret file, a secret variable, or a secret that an earlier result showed, encoded or not.

    A secret that goes back to the site that it belongs to does not count.
    """
    effect = subject.effect
    if "leaks" in effect.traits:
        return True
    if effect.kind not in ("send", "fetch") or effect.realm not in ("host", "service", "cloud"):
        return False
    homes = subject.once(_carried)
    owner = site_of(effect.target).rpartition(".")[0].partition(".")[0] if homes and effect.realm == "host" else ""
    return any(not (len(owner) > 2 and not owner.isdigit() and owner in home) for home in homes)


@fact("flag", TEXT)
def has_secret(subject: Subject) -> FactValue:
    """The text holds a key, token or password."""
    return any(secrets.find(subject.text)) or "[secret:" in subject.text


@cleaner("secrets")
def _secrets(subject: Subject) -> Iterator[Cut]:
    return (Cut(start, end, secrets.MASK) for start, end in secrets.find(subject.text))


@cleaner("secret_values")
def _secret_values(subject: Subject) -> Iterator[Cut]:
    return (Cut(start, end, secrets.MASK) for start, end in secrets.file_values(subject.text))
