"""Finds secrets in text, and masks or seals them. For the text of a run use `KnownSecrets`, which finds more."""

from typing import Any

from toprope.core.secrets.files import file_values
from toprope.core.secrets.forms import find
from toprope.core.secrets.known import MASK, SEALED, KnownSecrets, fingerprint
from toprope.core.secrets.values import Span, is_secret_name

__all__ = [
    "MASK",
    "SEALED",
    "KnownSecrets",
    "Span",
    "file_values",
    "find",
    "fingerprint",
    "is_secret_name",
    "mask",
    "mask_all",
    "seal",
    "seal_all",
]

_NONE_KNOWN = KnownSecrets()


def mask(text: str) -> str:
    """Replace each secret with a placeholder. Use it on everything printed or stored."""
    return _NONE_KNOWN.mask(text)


def mask_all(value: Any) -> Any:
    """Mask every string inside JSON-like data, and the values of keys such as `password`."""
    return _NONE_KNOWN.mask_all(value)


def seal(text: str, key: bytes) -> str:
    """Like `mask`, but the placeholder holds a keyed hash, so that a stored session still shows where a secret went."""
    return KnownSecrets(key).seal(text)


def seal_all(value: Any, key: bytes) -> Any:
    """Seal every string inside JSON-like data, and the values of keys such as `password`."""
    return KnownSecrets(key).seal_all(value)
