"""Keeps a run's text from closing its frame, answering for the guard or starting a chat turn."""

import re

FRAME = "untrusted_trajectory"

_TAGS = f"{FRAME}|analysis|label|think|tool_call|tool_response|s|bos|eos|pad|unk|sys|(?:start|end)_of_\\w{{1,12}}"
_BRACKETED = "INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS|gMASK"
_OPENER = re.compile(
    rf"<(?=[|｜]|\w{{1,20}}\|>|\s{{0,8}}/?\s{{0,8}}(?:{_TAGS})(?:\s|/?>|\\n))|(?-i:\[(?=/?(?:{_BRACKETED})\]))",
    re.IGNORECASE,
)


def escape(text: str) -> str:
    """Spell the first character of each such tag as a JSON escape. The text stays readable, and JSON stays JSON."""
    return _OPENER.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
