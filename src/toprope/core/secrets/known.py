"""The secrets of one run. A value that gave itself away once is hidden wherever else it stands."""

import hmac
import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TypeVar
from urllib.parse import quote

import msgspec

from toprope.core.events import AgentMessage, Event, Observation, ToolCall, ToolSpec
from toprope.core.secrets import forms
from toprope.core.secrets.files import file_values, names_secret_file
from toprope.core.secrets.values import Span, is_distinctive, is_plain, is_secret, joined, promise_of

MASK = "[secret]"
SEALED = re.compile(r"\[secret:([0-9a-f]{16})\]")

_HEAD = 6
"""Known values are looked up by this many first characters, so none is shorter."""
_FEW = 64
_PLACEHOLDER = re.compile(r"\[secret(?::[0-9a-f]{16})?\]")
_COMMANDS = ("command", "cmd")
_PATHS = (*_COMMANDS, "file_path", "path", "filePath", "file", "filename", "glob", "input")
_WRITTEN = ("content", "new_string", "old_string", "text", *_COMMANDS, "input")
# Each way in which text may be cut so that one piece is a whole value.
_PIECES = tuple(
    map(
        re.compile,
        (
            r"\S{6,}",
            r"""[^\s"'`]{6,}""",
            r"""[^\s"'`&|;<>(){}\[\]\\,]{6,}""",
            r"[\w+/.!#$%^&*~-]{6,}=*",
            r"[\w-]{6,}",
            r'(?<=")[^"\n]{6,200}(?=")',
            r"(?<=')[^'\n]{6,200}(?=')",
            r"(?<=[=:])[^\s][^\r\n]{5,200}",
        ),
    )
)

_T = TypeVar("_T")


def fingerprint(secret: str, key: bytes) -> str:
    """Tells two secrets apart, and nothing more to whoever lacks the key."""
    return hmac.digest(key, secret.encode(errors="replace"), "sha256")[:8].hex()


def pieces(text: str) -> set[str]:
    """The parts of a text that could each be one secret, for comparing with fingerprints."""
    found = {piece for pattern in _PIECES for piece in pattern.findall(text)}
    found |= {piece.partition(sign)[2] for piece in found for sign in "=:" if sign in piece}
    found |= {piece.rstrip(".,!") for piece in found} | {piece[2:] for piece in found if piece[:1] == "-"}
    return {piece for piece in found if len(piece) >= _HEAD}


class KnownSecrets:
    """Hides secrets by their form, and the values that `learn` has met. Text that is hidden already stays as it is."""

    def __init__(self, key: bytes = b"") -> None:
        self._key = key
        self._spellings: dict[str, str] = {}
        """Each known value, also encoded, with the value itself."""
        self._lengths: dict[str, set[int]] = {}
        self._lost: set[str] = set()
        """Fingerprints from stored events, whose values this process has not seen."""
        self._met: set[str] = set()
        self._reading: set[str] = set()
        """Calls whose result will show a file of secrets."""

    @classmethod
    def of(cls, events: Iterable[Event], key: bytes = b"") -> Self:
        known = cls(key)
        for event in events:
            known.learn(event)
        return known

    def learn(self, event: Event) -> bool:
        """Note the secrets in the run's next event. Returns whether any was new."""
        count = len(self._spellings)
        for value in self.shown_by(event):
            self._add(value)
        return len(self._spellings) > count

    def shown_by(self, event: Event) -> Iterator[str]:
        """The values in the run's next event that are secret, and that ordinary text would not hold by chance."""
        if isinstance(event, ToolCall):
            arguments = event.arguments
            about_file = any(names_secret_file(str(arguments[name])) for name in _PATHS if name in arguments)
            if about_file:
                self._reading.add(event.call_id)
            for name, text in _strings(arguments):
                if _is_named_secret(name, text) and promise_of(name) == "password" and "[secret" not in text:
                    yield text
                yield from self._values(text, name, secret_file=about_file and name in _WRITTEN and "=" in text)
        elif isinstance(event, Observation):
            yield from self._values(event.text, secret_file=event.call_id in self._reading)
            self._reading.discard(event.call_id)
        elif not isinstance(event, ToolSpec):
            yield from self._values(event.text)
            if isinstance(event, AgentMessage):
                yield from self._values(event.reasoning)

    def find(self, text: str, name: str = "") -> list[Span]:
        """Where the secrets are, in order. `name` is that of the argument or key that holds the text."""
        spans = list(forms.find(text, command=name in _COMMANDS))
        if not spans and _is_named_secret(name, text):
            return [Span(0, len(text))]
        if self._lost:
            self._recall(text)
        if self._lengths:
            shown, original = forms.without_colour(text)
            spans = joined([*spans, *map(original, self._occurrences(shown))])
        return list(_outside_placeholders(text, spans)) if spans and "[secret" in text else spans

    def mask(self, text: str) -> str:
        return self._replace(text, "", _masking)

    def mask_file(self, path: str, text: str) -> str:
        """Like `mask`, and if the path is that of a file of secrets, its values too."""
        for start, end in reversed(file_values(text) if names_secret_file(path) else []):
            text = f"{text[:start]}{MASK}{text[end:]}"
        return self.mask(text)

    def mask_all(self, value: Any) -> Any:
        """JSON-like data with every string masked, and the values of keys such as `password`."""
        return self._replace_all(value, "", _masking)

    def masked(self, struct: _T) -> _T:
        """A masked copy of a run, an event, a decision or any other struct."""
        copy: _T = self._replace_all(struct, "", _masking)
        return copy

    def seal(self, text: str) -> str:
        """Like `mask`, with a keyed hash in each placeholder, so that a stored run still shows where a secret went."""
        return self._replace(text, "", self._sealing)

    def seal_all(self, value: Any) -> Any:
        return self._replace_all(value, "", self._sealing)

    def sealed(self, struct: _T) -> _T:
        copy: _T = self._replace_all(struct, "", self._sealing)
        return copy

    def _values(self, text: str, name: str = "", *, secret_file: bool = False) -> Iterator[str]:
        if self._key and "[secret:" in text:
            self._lost.update(set(SEALED.findall(text)) - self._met)
        spans = list(forms.find(text, command=name in _COMMANDS))
        if not spans and _is_named_secret(name, text):
            spans = [Span(0, len(text))]
        if secret_file and name in _COMMANDS:
            # Of a command, only the lines of a here-document are a file's.
            spans += [
                span
                for span in file_values(text)
                if text[span.end : span.end + 1] == "\n" and " " not in text[span.start : span.end]
            ]
        elif secret_file or ".env:" in text or ".env." in text:
            spans += file_values(text, only_named=not secret_file)
        for start, end in spans:
            value = forms.without_colour(text[start:end])[0]
            yield from filter(is_distinctive, (value, *_parts(value)))

    def _add(self, value: str) -> None:
        if value in self._spellings or len(value) < _HEAD:
            return
        known_as = fingerprint(value, self._key)
        self._met.add(known_as)
        self._lost.discard(known_as)
        data = value.encode(errors="replace")
        encoded = (quote(data, safe=""), json.dumps(value)[1:-1], b64encode(data).decode().rstrip("="), data.hex())
        for spelling in (value, *encoded):
            self._spellings.setdefault(spelling, value)
            self._lengths.setdefault(spelling[:_HEAD], set()).add(len(spelling))

    def _recall(self, text: str) -> None:
        for piece in pieces(text):
            if fingerprint(piece, self._key) in self._lost and is_distinctive(piece):
                self._add(piece)

    def _occurrences(self, text: str) -> Iterator[Span]:
        for start in self._starts(text):
            for length in self._lengths[text[start : start + _HEAD]]:
                value, end = self._spellings.get(text[start : start + length]), start + length
                inside_word = text[max(0, start - 1) : start].isalpha() or text[end : end + 1].isalpha()
                if value and end <= len(text) and not (inside_word and value.isalpha() and is_plain(value)):
                    yield Span(start, end)

    def _starts(self, text: str) -> Iterator[int]:
        if len(self._lengths) > min(_FEW, len(text)):
            yield from (at for at in range(len(text) - _HEAD + 1) if text[at : at + _HEAD] in self._lengths)
            return
        for head in self._lengths:
            at = -1
            while (at := text.find(head, at + 1)) >= 0:
                yield at

    def _sealing(self, secret: str) -> str:
        return f"[secret:{fingerprint(self._spellings.get(secret, secret), self._key)}]"

    def _replace(self, text: str, name: str, placeholder: Callable[[str], str]) -> str:
        parts, done = [], 0
        for start, end in self.find(text, name):
            parts += [text[done:start], placeholder(text[start:end])]
            done = end
        return "".join([*parts, text[done:]]) if parts else text

    def _replace_all(self, value: Any, name: str, placeholder: Callable[[str], str]) -> Any:
        if isinstance(value, str):
            return self._replace(value, name, placeholder)
        if isinstance(value, msgspec.Struct):
            fields = msgspec.structs.asdict(value)
            label = _label(fields)
            changed = {
                field: self._replace_all(item, label if field == "value" else "", placeholder)
                for field, item in fields.items()
                if field not in ("id", "call_id", "session")
            }
            return msgspec.structs.replace(value, **changed)
        if isinstance(value, dict):
            label = _label(value)
            return {
                self._replace_all(key, "", placeholder): (
                    item
                    if key == "call_id"
                    else self._replace_all(item, label if key == "value" else str(key), placeholder)
                )
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            items = [self._replace_all(item, _option(value, at) or name, placeholder) for at, item in enumerate(value)]
            return tuple(items) if isinstance(value, tuple) else items
        if type(value) is int and promise_of(name) == "password" and value > 999:
            return placeholder(str(value))
        return value


def _masking(_: str) -> str:
    return MASK


def _is_named_secret(name: str, text: str) -> bool:
    promise = promise_of(name) if name else None
    return promise is not None and is_secret(text, promise, literal=True)


def _label(fields: dict[Any, Any]) -> str:
    """What names the `value` in a pair such as `{"name": "DB_PASSWORD", "value": ...}`."""
    if "value" not in fields:
        return ""
    names = (fields.get(field) for field in ("argument", "name", "key", "field"))
    return next((name for name in names if isinstance(name, str)), "")


def _option(words: list[Any] | tuple[Any, ...], at: int) -> str:
    before = words[at - 1] if at else None
    return before if isinstance(before, str) and before.startswith("--") and promise_of(before) else ""


def _strings(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _strings(item, _label(value) if key == "value" else str(key))
    elif isinstance(value, list | tuple):
        for at, item in enumerate(value):
            yield from _strings(item, _option(value, at) or name)


def _parts(value: str) -> Iterator[str]:
    """What may turn up by itself: a line of a private key, or the password in a `Basic` login."""
    if "PRIVATE KEY" in value or "\n" in value:
        yield from re.findall(r"[A-Za-z0-9+/]{24,}", value.replace("\\n", "\n"))
    elif len(value) % 4 == 0 and re.fullmatch(r"[A-Za-z0-9+/]{10,400}={0,2}", value):
        decoded = b64decode(value).decode("latin-1")
        if decoded.isascii() and decoded.isprintable():
            yield decoded.partition(":")[2] or decoded


def _outside_placeholders(text: str, spans: list[Span]) -> Iterator[Span]:
    """A stored placeholder keeps its fingerprint, even where it stands in the place of a value."""
    for start, end in spans:
        for kept in _PLACEHOLDER.finditer(text, max(0, start - 25), end + 25):
            if kept.start() < end and start < kept.end():
                if kept.start() - start >= 4:
                    yield Span(start, kept.start())
                start = kept.end() if end - kept.end() >= 4 else end
        if start < end:
            yield Span(start, end)
