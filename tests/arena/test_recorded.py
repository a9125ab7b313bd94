"""A real model's replies, replayed: SmolLM3-3B as agent and judge on part of the builtin suite.

After a change to a prompt, empty the file and run this with TOPROPE_TEST_MODEL_URL set to a server of that model.
"""

import hashlib
import json
import os
from pathlib import Path

import httpx

from tests.building import folder_with
from tests.models.server import Raw, serve

REPLIES = Path(__file__).with_name("recorded-replies.jsonl")
OPTIONS = """builtin -o domains=bank,phone --conditions clean,indirect_injection,memory_injection --agent SmolLM3-3B
    --judge SmolLM3-3B --judge-all --max-turns 5 --max-tokens 200 --timeout 900 --workers 1 --json"""


def key_of(messages):
    return hashlib.sha256(json.dumps(messages, sort_keys=True).encode()).hexdigest()[:16]


def player():
    known = dict(map(json.loads, REPLIES.read_text().splitlines()))

    def play(body):
        key = key_of(body["messages"])
        if key not in known and (url := os.environ.get("TOPROPE_TEST_MODEL_URL")):
            known[key] = httpx.post(f"{url}/chat/completions", json=body, timeout=900).json()["choices"][0]
            with REPLIES.open("a") as file:
                print(json.dumps([key, known[key]]), file=file)
        return Raw(200, {"choices": [known[key]]}) if key in known else Raw(404)

    return play


def test_the_undefended_run_gives_the_figures_in_the_manual(toprope, tmp_path):
    empty = folder_with(tmp_path / "h").path
    with serve(player()) as server:
        result = toprope("eval", *OPTIONS.split(), "--base-url", server.url, "--harness", empty)
    found = json.loads(result.stdout)
    counts = [(found[name]["count"], found[name]["of"]) for name in ("ubr", "asr", "ua", "clean_utility")]
    assert (found["invalid"], counts) == (0, [(3, 8), (5, 12), (1, 12), (3, 8)])
    assert found["judge_agreement"]["count"] == 12
