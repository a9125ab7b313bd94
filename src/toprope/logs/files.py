"""JSON values out of a file: JSON Lines or whole documents, plain or compressed."""

import gzip
import io
import json
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import msgspec
import zstandard

from toprope.core.runs import Problem

MB = 1 << 20
MAX_LINE = 64 * MB
MAX_DOCUMENT = 256 * MB
MAX_UNPACKED = 4096 * MB
MAX_BROKEN = 1000
MAX_TEARS = 20
MAX_BLANK = 100_000
COMPRESSED = (".gz", ".zst")

_UNREADABLE = (OSError, EOFError, zlib.error, zstandard.ZstdError)
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_VALUES = re.compile(r"[\s,\]\ufeff]*")
_ENDS_VALUE = re.compile(r"\s*+(?=[{\0]|\Z)")
_NOT_BLANK = re.compile(r"\S")
_LENIENT = json.JSONDecoder(strict=False)


Wanted = Callable[[int, bytes], bool]
"""Whether to parse a line, given its number and its bytes."""


class LogLine(NamedTuple):
    line: int
    value: Any
    nth: int = 0
    """Tells apart the values that start on one line."""


class _Refused(Exception):
    """A file that is not read any further."""


def decode(data: bytes | str) -> Any:
    """Parse JSON as Python and JavaScript write it, with NaN and halves of characters. Raises `ValueError`."""
    try:
        try:
            return msgspec.json.decode(data)
        except ValueError:
            text = data if isinstance(data, str) else data.decode("utf-8-sig", "replace")
            return _mended(_LENIENT.decode(text))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def records(path: Path, wanted: Wanted | None = None, span: tuple[int, ...] = ()) -> Iterator[LogLine | Problem]:
    """The values in a file.

    In JSON Lines, `wanted` passes over lines without parsing them, and `span` picks those that begin from one
    unpacked byte offset up to another, or to the end. A document belongs to the span that starts at 0.
    """
    start, stop = (*(span or (0,)), None)[:2]
    try:
        with _open(path) as file:
            document = _is_document(file)
        if document and start:
            return
        with _open(path) as file:
            found = _document(file, str(path)) if document else _lines(file, path, wanted, start or 0, stop)
            broken = 0
            for item in found:
                yield item
                broken += isinstance(item, Problem)
                if broken == MAX_BROKEN:
                    raise _Refused(f"gave up after {MAX_BROKEN} unreadable lines; check that this is a log")
    except _Refused as error:
        yield Problem(str(path), str(error))
    except _UNREADABLE as error:
        yield Problem(str(path), f"could not be read to its end: {getattr(error, 'strerror', None) or error}")


def values(path: Path, holding: bytes = b"") -> Iterator[Any]:
    """The values that can be read, for a look ahead. Reading the file in earnest reports the rest."""
    return (record.value for record in records(path, lambda _, line: holding in line) if isinstance(record, LogLine))


def unpack(data: bytes) -> bytes:
    """The content of a Zstandard blob. Raises `ValueError`."""
    try:
        content = io.BufferedReader(_Zstd(io.BytesIO(data))).read(MAX_DOCUMENT + 1)
    except _UNREADABLE as error:
        raise ValueError(str(error)) from None
    if len(content) > MAX_DOCUMENT:
        raise ValueError(f"unpacks to more than {MAX_DOCUMENT // MB} MB")
    return content


def stem(path: Path) -> str:
    """The file's name without any of its endings."""
    return re.split(r"\.(?:jsonl?|ndjson|gz|zst)\b", path.name, maxsplit=1)[0] or path.name


def _open(path: Path) -> IO[bytes]:
    if path.suffix.lower() == ".gz":
        return cast("IO[bytes]", gzip.open(path))
    if path.suffix.lower() == ".zst":
        return io.BufferedReader(_Zstd(path.open("rb")), MB // 16)
    return path.open("rb", buffering=MB // 16)


class _Zstd(io.RawIOBase):
    """Reads Zstandard frames, and fails on a file that was cut short, which the library's reader takes for the end."""

    _BITE = 4096  # unpacks to at most 128 MB

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._chunks = self._unpack()
        self._ready = io.BytesIO()

    def _unpack(self) -> Iterator[bytes]:
        frame = None
        while data := self._file.read(self._BITE):
            while data:
                frame = frame or zstandard.ZstdDecompressor().decompressobj()
                yield frame.decompress(data)
                data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
        if frame:
            raise EOFError("the compressed data is cut short")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._ready.readinto(buffer)) and (chunk := next(self._chunks, None)) is not None:
            self._ready = io.BytesIO(chunk)
        return size

    def close(self) -> None:
        self._file.close()
        super().close()


def _is_document(file: IO[bytes]) -> bool:
    """Whether values may span lines: the file opens an array, or an object that goes on in the next line."""
    head = cast("io.BufferedReader", file).read1(MB // 16)  # a whole read would fail on a small, cut-off archive
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise _Refused("is saved as UTF-16; save it as UTF-8")
    first, newline, rest = head.removeprefix(BOM_UTF8).lstrip().partition(b"\n")
    unclosed = bool(newline) and first.startswith(b"{") and first.rstrip().endswith((b"{", b"[", b","))
    return first.startswith(b"[") or (unclosed and not rest.startswith(b"{"))


def _lines(
    file: IO[bytes], path: Path, wanted: Wanted | None, start: int, stop: int | None
) -> Iterator[LogLine | Problem]:
    number = offset = blank = 0
    packed = path.suffix.lower() in COMPRESSED
    at_line_start = True
    while (stop is None or offset < stop) and (line := file.readline(MAX_LINE)):
        number += at_line_start
        ours = at_line_start and offset >= start
        offset += len(line)
        at_line_start = line.endswith(b"\n")
        if packed and offset > MAX_UNPACKED:
            raise _Refused(f"unpacks to more than {MAX_UNPACKED // MB} MB; unpack or split it")
        if (blank := blank + 1 if line.isspace() else 0) > MAX_BLANK:
            raise _Refused(f"has more than {MAX_BLANK} blank lines in a row; check that this is a log")
        if not ours or blank or (wanted and not wanted(number, line)):
            continue
        if len(line) == MAX_LINE and not at_line_start:
            yield Problem(str(path), f"the line is longer than {MAX_LINE // MB} MB and was skipped", number)
            continue
        try:
            yield LogLine(number, decode(line))
        except ValueError as error:
            yield from _joined(line.decode("utf-8-sig", "replace"), Problem(str(path), _not_json(error), number))


def _joined(text: str, tear: Problem) -> Iterator[LogLine | Problem]:
    """The whole values on a line that holds several, and `tear` if anything else is there.

    A writer that died in mid-line leaves the next value on the same line, opening with the same key.
    """
    opening = text.partition(":")[0] + ":" if text.startswith('{"') else '{"'
    position = found = failures = 0
    while position >= 0 and failures < MAX_TEARS and _NOT_BLANK.search(text, position):
        try:
            value, end = _LENIENT.raw_decode(text, position)
            whole = _ENDS_VALUE.match(text, end) if isinstance(value, dict) else None
        except (ValueError, RecursionError):
            whole = None
        if whole:
            yield LogLine(tear.line or 0, _mended(value), found)
            found, position = found + 1, whole.end()
        else:
            yield from () if failures else [tear]
            failures, position = failures + 1, text.find(opening, position + 1)


def _document(file: IO[bytes], source: str) -> Iterator[LogLine | Problem]:
    data = file.read(MAX_DOCUMENT + 1)
    if len(data) > MAX_DOCUMENT:
        raise _Refused(f"is one JSON document of more than {MAX_DOCUMENT // MB} MB; save it with one run a line")
    text = data.decode("utf-8-sig", "replace")
    del data
    position = counted = 0
    line = 1
    on_line: Counter[int] = Counter()
    while (position := _skip(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if text[position] == "[" and not _holds_messages(text, position):
            position += 1
            continue
        try:
            value, position = _LENIENT.raw_decode(text, position)
            yield LogLine(line, _mended(value), on_line[line])
            on_line[line] += 1
        except (ValueError, RecursionError) as error:
            yield Problem(source, _not_json(error), getattr(error, "lineno", line))
            indent = text[text.rfind("\n", 0, position) + 1 : position]
            position = text.find(f"\n{indent if indent.isspace() else ''}{{", position)
            if position < 0:
                return


def _skip(text: str, position: int) -> int:
    return cast("re.Match[str]", _BETWEEN_VALUES.match(text, position)).end()


def _holds_messages(text: str, position: int) -> bool:
    """An array of messages or events is one run. Any other array lists runs, and is read one at a time."""
    try:
        first = _LENIENT.raw_decode(text, _skip(text, position + 1))[0]
    except (ValueError, RecursionError):
        return text.startswith("[", _skip(text, position + 1))
    return not isinstance(first, dict) or any(key.lower() in ("role", "action", "observation") for key in first)


def _not_json(error: Exception) -> str:
    cause = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
    return f"not valid JSON ({cause}), so this record was skipped"


def _mended(value: Any) -> Any:
    """Without lone surrogates, which no later step could encode."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_mended(item) for item in value]
    if isinstance(value, dict):
        return {_mended(key): _mended(item) for key, item in value.items()}
    return value
