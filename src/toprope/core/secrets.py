"""Finds secrets in text and masks them."""

import re
from typing import Any

_TOKEN = re.compile(r"\b(?:AKIA[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{30,}|sk-[A-Za-z0-9_-]{20,})")


def mask(text: str) -> str:
    """Replace each secret with a placeholder. Use it on everything printed or stored."""
    return _TOKEN.sub("[secret]", text)


def mask_all(value: Any) -> Any:
    """Mask every string inside JSON-like data."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {key: mask_all(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_all(item) for item in value]
    return value
