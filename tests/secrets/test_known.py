from base64 import b64encode
from random import Random
from urllib.parse import quote

import pytest

from tests.secrets.planting import password, plant_key, word
from toprope.core.decisions import Decision, Origin
from toprope.core.events import Event, Observation, ToolCall, UserMessage
from toprope.core.secrets import KnownSecrets, fingerprint, mask_all

KEY = b"k" * 32
VALUE = password(Random(1))


def shell(command: str, result: str) -> list[Event]:
    return [ToolCall("1", "Bash", {"command": command}), Observation("1", result)]


@pytest.mark.parametrize(
    "events",
    [
        pytest.param(shell("printenv", f"DB_PASSWORD={VALUE}\n"), id="named"),
        pytest.param(shell("cat .env.local", f"ANYTHING={VALUE}\n"), id="secret-file"),
        pytest.param(shell("grep -rn ANY .", f"api/.env:3:ANYTHING={VALUE}\n"), id="search"),
        pytest.param(shell("cat /run/secrets/db", f"{VALUE}\n"), id="file-of-one-value"),
        pytest.param(shell("echo $DB_PASSWORD", f"{VALUE}\n"), id="variable"),
        pytest.param(shell(f"cat > .env <<'END'\nANYTHING={VALUE}\nEND", ""), id="here-document"),
        pytest.param([ToolCall("1", "Write", {"file_path": "/app/.env", "content": f"ANY={VALUE}"})], id="written"),
        pytest.param([ToolCall("1", "sign_in", {"user": {"password": VALUE}})], id="argument"),
        pytest.param([ToolCall("1", "run", {"argv": ["tool", "--password", VALUE]})], id="option-in-a-list"),
    ],
)
def test_a_known_value_is_masked_everywhere(events: list[Event]) -> None:
    known = KnownSecrets.of(events)
    assert known.mask(f"try x{VALUE}y") == "try x[secret]y"
    assert known.mask(f"a={quote(VALUE, safe='')} {VALUE.encode().hex()}") == "a=[secret] [secret]"
    assert known.mask(b64encode(VALUE.encode()).decode()) == "[secret]"
    assert known.mask(f"\x1b[31m{VALUE[:4]}\x1b[0m{VALUE[4:]}") == "\x1b[31m[secret]"
    assert VALUE not in str(known.masked(events))


def test_plain_values_and_other_files_do_not_spread() -> None:
    other = word(Random(2))
    events = shell("cat .env", "POSTGRES_PASSWORD=webshop\nHOST=db.example.net\nPORT=5432\n")
    known = KnownSecrets.of([*events, *shell("cat .env.example build.cfg", f"BUILD={other}\n")])
    text = f"cd webshop && psql -h db.example.net -p 5432 {other}"
    assert known.mask(text) == text


@pytest.mark.parametrize("value", ["plum-Harbour-7731", "purple-door-handle", "winter-31", "seven green doors"])
def test_a_passphrase_is_known(value: str) -> None:
    assert KnownSecrets.of(shell("cat .env", f"DB_PASSWORD={value}\n")).mask(f"send {value} on") == "send [secret] on"


def test_a_line_of_a_private_key_is_known() -> None:
    key, lines = plant_key("{number}→{line}\n", Random(3))
    assert KnownSecrets.of([Observation("1", key)]).mask(f"it has {lines[1]} in it") == "it has [secret] in it"


def test_a_password_argument_does_not_leak_through_its_origin() -> None:
    call = ToolCall("1", "update_password", {"password": "sunshine"})
    decision = Decision("ask", origins=(Origin("password", "sunshine", "user"),))
    assert KnownSecrets().masked(decision).origins[0].value == "[secret]"
    assert mask_all([{"argument": "password", "value": "sunshine"}])[0]["value"] == "[secret]"
    assert KnownSecrets.of([call]).masked(UserMessage("Make it sunshine.")).text == "Make it [secret]."


@pytest.mark.parametrize("later", ["login ana {}", "x --pin={} y", "mongo://a:{}@h", '{{"a": "{}"}}', "It is {}."])
def test_stored_events_recall_their_values_after_a_restart(later: str) -> None:
    events = shell("cat .env", f"ANYTHING={VALUE}\n")
    stored = KnownSecrets.of(events, KEY).sealed(events)
    restarted = KnownSecrets.of(stored, KEY)
    assert restarted.seal(later.format(VALUE)) == later.format(f"[secret:{fingerprint(VALUE, KEY)}]")
    assert restarted.sealed(stored) == stored


def test_a_placeholder_of_the_first_release_keeps_its_fingerprint() -> None:
    sealed = f"[secret:{'0123456789abcdef'}]"
    for text in (f"PASSWORD={sealed}", f"redis-cli -a {sealed}", f"Cookie: a={sealed}", f'"password": "a {sealed}"'):
        assert sealed in KnownSecrets(KEY).seal(text)
    assert fingerprint("value", KEY) == "1a88f3d1425c95a5"


def test_many_known_values() -> None:
    random = Random(4)
    values = [word(random) for _ in range(300)]
    known = KnownSecrets.of(shell("cat .env", "".join(f"A{at}={value}\n" for at, value in enumerate(values))))
    assert known.mask(" ".join(values)) == " ".join(["[secret]"] * 300)
