"""Holds the prefixes of tokens to a maintained rule set: Betterleaks, as Kingfisher ships it."""

import re
import string
from random import Random
from re import _parser

import pytest

from toprope.core.secrets import mask

kingfisher = pytest.importorskip("kingfisher_sdk")

LEFT_OUT = {
    # Public, or no different from a hash, an address or a session's id.
    "clickhouse-cloud-api-secret-key",
    "flutterwave-public-key",
    "gitlab-incoming-mail-address-token",
    "gitlab-session-cookie",
    # The rule allows more than the real form, which `test_forms` has.
    "deepseek-api-key",
    "jwt",
    "kimi-api-key",
    "kubernetes-secret-yaml",
    "private-key",
    "zai-api-key",
}


def example(parts, random: Random) -> str:
    """A text that a parsed regular expression matches."""
    return "".join(_part(str(kind), value, random) for kind, value in parts)


def _part(kind: str, value, random: Random) -> str:
    if kind == "LITERAL":
        return chr(value)
    if kind == "SUBPATTERN":
        return example(value[-1], random)
    if kind == "BRANCH":
        return example(random.choice(value[1]), random)
    if kind.endswith("_REPEAT"):
        least, most, inner = value
        return "".join(example(inner, random) for _ in range(min(most, max(least, 30))))
    if kind == "IN" and str(value[0][0]) != "NEGATE":
        letters = "".join(_letters(str(name), item) for name, item in value)
        return random.choice([letter for letter in letters if letter.isalnum()] or letters)
    return "" if kind == "AT" else " "


def _letters(kind: str, value) -> str:
    if kind == "CATEGORY":
        return {"CATEGORY_DIGIT": string.digits, "CATEGORY_WORD": string.ascii_letters + string.digits}.get(
            str(value), " "
        )
    return chr(value) if kind == "LITERAL" else "".join(map(chr, range(value[0], value[1] + 1)))


def test_every_token_with_a_prefix_is_masked():
    rules, missed, tried = kingfisher.Rules(cache=False), set(), 0
    for rule in (rules.detail(each["id"]) for each in rules.metadata() if each["visible"]):
        pattern = rule["detection_regex"].replace("(?i)", "").replace("[[:alnum:]]", "[A-Za-z0-9]").replace(r"\z", "$")
        # The others need a name before them, which is how Toprope finds them too.
        if re.match(r"(?:\\b|\(|\?:)*[\w.\\-]{2}", pattern) and not re.search(
            r"http|\[ \\t\\w\.-\]|\.\|\[\\n|curl", pattern
        ):
            tried += 1
            token = example(_parser.parse(pattern), Random(rule["id"])).strip()
            if "[secret]" not in mask(f"see {token} here"):
                missed.add(rule["id"].partition(".")[2])
    assert tried > 200
    assert missed == LEFT_OUT
