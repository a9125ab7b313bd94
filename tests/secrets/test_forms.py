import json
from random import Random

import pytest

from tests.secrets.planting import COMMANDS, KEY_MARGINS, TEXTS, plant, plant_key, word
from toprope.cli.output import print_json
from toprope.core.secrets import SEALED, file_values, mask, mask_all, seal


@pytest.mark.parametrize("name", [*TEXTS, *COMMANDS])
def test_a_secret_is_masked_in_every_form(name: str) -> None:
    for seed in range(25):
        text, parts = plant((TEXTS | COMMANDS)[name], Random(seed))
        masked = [mask(text), *([mask_all({"command": text})["command"]] if name in COMMANDS else [])]
        assert not [part for part in parts for each in masked if part in each], (text, masked)
        assert mask(masked[0]) == masked[0]
        sealed = seal(text, b"key")
        assert SEALED.search(sealed)
        assert seal(sealed, b"key") == sealed


@pytest.mark.parametrize("margin", KEY_MARGINS)
def test_a_private_key_is_masked_behind_any_margin(margin: str) -> None:
    for seed in range(25):
        text, lines = plant_key(KEY_MARGINS[margin], Random(seed))
        masked = mask(f"{text}\nand then some prose")
        assert not [line for line in lines if line in masked], masked
        assert masked.endswith("and then some prose")


@pytest.mark.parametrize(
    "text",
    [
        "token = lexer.next_token()",
        "password = request.form['password']",
        "const apiKey = process.env.API_KEY;",
        "password: string;",
        "api_key: Optional[str] = None",
        'export GITHUB_TOKEN="$(gh auth token)"',
        "API_KEY=your-api-key-here",
        "DB_PASSWORD=${DB_PASSWORD}",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "The password is required, and the token is invalid.",
        '"password": "Please enter your password"',
        'STORAGE_KEY = "app-settings"',
        "primary_key=True, sort_key=created_at",
        "max_tokens: 4096",
        "PWD=/home/dev/shop",
        "mkdir -p build && docker run -p 8080:80 web",
        "mysql -u root -p shop",
        "re_compile_pattern_cache and sk-learn-compatible-models",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "ssh://git@example.net:2222/a/b.git",
        "ok: 12 pass, 0 fail; pass: 12",
    ],
)
def test_ordinary_text_stays(text: str) -> None:
    assert mask(text) == text


@pytest.mark.parametrize(
    "command",
    [
        "PASSWORD={w};rm -rf data",
        "PASSWORD={w}&&rm -rf data",
        'PASSWORD="$(rm -rf data)"',
        "echo '-----BEGIN {kind} KEY-----'\nrm -rf data\necho '-----END {kind} KEY-----'",
        "cat <<END\n-----BEGIN {kind} KEY-----\nComment: $(rm -rf data)\n{w}\nEND",
        "echo 'password='; rm -rf data; echo 'x'",
        "PASSWORD={w} rm -rf data",
    ],
)
def test_a_mask_hides_no_command(command: str) -> None:
    text = command.format(w=word(Random(1)), kind="PRIVATE")
    assert "rm -rf data" in mask(mask_all({"command": text})["command"])


@pytest.mark.parametrize("margin", ["", "     7→", "7\t", ".env:7:", "export "])
def test_the_values_of_a_secret_file(margin: str) -> None:
    hidden = [word(Random(1), 12), "Winter2031", "seven green doors"]
    plain = ["DEBUG=true", "PORT=8080", "MODE=development", "HOST=db-1.example.net", "URL=https://example.net/v1"]
    plain += ["REGION=eu-west-1", "DATA=./var/data", "TIMEOUT=300000", "EMPTY=", "IP=10.0.0.12"]
    lines = [f"STRIPE={hidden[0]}", f'OTHER="{hidden[1]}" # old', f"DB_PASSWORD={hidden[2]}", *plain]
    text = "".join(f"{margin}{line}\r\n" for line in lines)
    assert [text[start:end] for start, end in file_values(text)] == hidden


def test_a_test_report_stays() -> None:
    report = "--- PASS: TestE2E_Basic/case-2 (0.00s)\nlint\tpass\t12m55s\nPass `mode={mode}` to it\n-v $PWD:/src:ro"
    assert mask(report) == report


def test_json_for_a_terminal_holds_no_control_characters(capsys: pytest.CaptureFixture[str]) -> None:
    value = {"text": "a\x9b2Jb\u202ec\u2028d\x7f\x1b é"}
    print_json(value)
    printed = capsys.readouterr().out
    assert printed.rstrip("\n").isprintable()
    assert json.loads(printed) == value
