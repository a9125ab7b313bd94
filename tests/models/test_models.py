import pickle
import sqlite3
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Literal

import pytest
from msgspec import Struct

from tests.models.server import Raw, ScriptedModel, completion, serve
from toprope.core.errors import ModelError, TopropeError
from toprope.models.cache import ReplyCache
from toprope.models.chat import ChatReply, ChatRequest
from toprope.models.endpoint import EndpointModel, api_key
from toprope.models.spec import ModelSpec, open_model
from toprope.models.structured import ask_for, schema_of
from toprope.models.usage import Budget, BudgetError, Meter, Price, Usage

STORED = Path(__file__).parent / "version1"


def question(text="hi", **options):
    return ChatRequest(messages=[{"role": "user", "content": text}], **options)


def refusal(message):
    return Raw(400, {"error": {"message": message}})


def test_reply_carries_text_calls_probabilities_and_usage():
    with serve(
        completion("ok", calls=[("read", {"path": "a"})], logprobs=[("ok", {"ok": -0.1, "no": -2.0})])
    ) as server:
        reply = EndpointModel("m", server.url).chat(question(logprobs=True))
    assert (reply.text, reply.prompt_tokens, reply.reply_tokens) == ("ok", 100, 10)
    assert [(call.name, call.arguments) for call in reply.calls] == [("read", '{"path": "a"}')]
    assert reply.tokens[0].alternatives == {"ok": -0.1, "no": -2.0}


def test_passing_failures_are_retried():
    with serve([Raw(429), Raw(503), "ok"]) as server:
        assert EndpointModel("m", server.url).chat(question()).text == "ok"


@pytest.mark.parametrize(
    "answer",
    [Raw(500), Raw(401), Raw(404), Raw(400), Raw(200, b"<html>"), Raw(200, {"choices": []}), Raw(200, {"error": "x"})],
)
def test_every_failure_is_a_model_error(answer):
    with serve(answer) as server, pytest.raises(ModelError, match=r"m at http://127\.0\.0\.1"):
        EndpointModel("m", server.url).chat(question())


def test_silent_server_times_out():
    done = threading.Event()
    with serve(lambda body: done.wait(5) and "late") as server, pytest.raises(ModelError, match="timed out"):
        EndpointModel("m", server.url, timeout=0.05, retries=0).chat(question())
    done.set()


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("logprobs", "logprobs is not supported"),
        ("logprobs", "Bad request"),
        ("response_format", "json_schema is unavailable"),
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("temperature", "'temperature' does not support 0"),
        ("seed", "Unknown name 'seed'"),
    ],
)
def test_refused_option_is_given_up_once(option, complaint):
    with serve(lambda body: refusal(complaint) if option in body else "ok") as server:
        model = EndpointModel("m", server.url)
        replies = [model.chat(question(logprobs=True, schema={"title": "Wanted"})).text for _ in range(2)]
    assert (replies, len(server.requests)) == (["ok", "ok"], 3)
    assert "Wanted" in str(server.requests[-1])
    assert 1024 in server.requests[-1].values()


def test_overlong_prompt_does_not_cost_later_calls_their_probabilities():
    with serve([refusal("context exceeded"), refusal("context exceeded"), "ok"]) as server:
        model = EndpointModel("m", server.url)
        with pytest.raises(ModelError, match="context exceeded"):
            model.chat(question(logprobs=True))
        model.chat(question(logprobs=True))
    assert server.requests[-1]["logprobs"]


def test_openai_account_stays_away_from_other_servers(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    with serve("ok") as server:
        EndpointModel("m", server.url).chat(question())
    assert "private" not in str(server.headers[0])
    assert api_key("https://api.openai.com/v1/", "") == "private"


def test_named_key_is_sent_and_never_shown(monkeypatch):
    monkeypatch.setenv("MY_KEY", "opensesame")
    with serve(Raw(401, {"error": {"message": "opensesame is wrong"}})) as server, pytest.raises(ModelError) as caught:
        EndpointModel("m", server.url, key_variable="MY_KEY").chat(question())
    assert server.headers[0]["Authorization"] == "Bearer opensesame"
    assert "opensesame" not in str(caught.value)


@pytest.mark.parametrize("url", ["localhost:8000/v1", "ftp://localhost/v1", "http://localhost:port/v1"])
def test_bad_url_is_named_before_any_call(url):
    with pytest.raises(TopropeError, match="not a model's URL"):
        EndpointModel("m", url)


def test_concurrency_is_bounded():
    active, peaks = [], []

    def slow(body):
        active.append(1)
        peaks.append(len(active))
        time.sleep(0.02)
        active.pop()
        return "ok"

    with serve(slow) as server, ThreadPoolExecutor(8) as pool:
        list(pool.map(EndpointModel("m", server.url, concurrency=2).chat, [question()] * 8))
    assert max(peaks) <= 2


class Answer(Struct):
    label: Literal["yes", "no"]


@pytest.mark.parametrize("text", ['{"label": "no"}', '```json\n{"label": "no"}\n```', '<think>x</think>{"label":"no"}'])
def test_structured_answer_is_typed(text):
    assert ask_for(ScriptedModel(text), question(), Answer) == Answer("no")


def test_invalid_answer_gets_one_correction():
    model = ScriptedModel(['{"label": "maybe"}', '{"label": "yes"}'])
    assert ask_for(model, question(), Answer) == Answer("yes")
    assert "maybe" in model.requests[1].messages[-1]["content"]
    with pytest.raises(ModelError, match="no valid answer"):
        ask_for(ScriptedModel("sure!"), question(), Answer)


def test_schema_has_the_object_at_its_root():
    assert schema_of(Answer)["type"] == "object"


def test_cache_tells_requests_apart_and_survives_a_torn_file(tmp_path):
    with serve(["a", "b", "c"]) as server:
        model = open_model(ModelSpec("m", server.url, cache=str(tmp_path)))
        assert [model.chat(question(seed=seed)).text for seed in (0, 1, 0)] == ["a", "b", "a"]
        for file in tmp_path.rglob("*.json"):
            file.write_bytes(file.read_bytes()[:20])
        assert model.chat(question()).text == "c"


def test_budget_stops_paid_calls_but_not_cached_ones(tmp_path):
    with serve("ok") as server:
        spec = ModelSpec("m", server.url, cache=str(tmp_path), price=Price(1e4, 1e5), budget=Budget(cost=4))
        model = open_model(spec)
        model.chat(question("a"))
        model.chat(question("b"))
        with pytest.raises(BudgetError):
            model.chat(question("c"))
        assert model.chat(question("a")).text == "ok"
    assert (model.meter.total().calls, model.meter.total().cost) == (2, 4)


def test_server_without_usage_still_spends_the_budget():
    with serve(Raw(200, {"choices": [{"message": {"content": "ok"}}]})) as server:
        model = open_model(ModelSpec("m", server.url, budget=Budget(tokens=5)))
        model.chat(question())
        with pytest.raises(BudgetError):
            model.chat(question())


def _ask(spec):
    return open_model(spec).chat(question()).text


def test_another_process_shares_cache_and_meter(tmp_path):
    with serve(["first", "second"]) as server, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        spec = ModelSpec("m", server.url, cache=str(tmp_path), meter=str(tmp_path / "usage.db"), role="judge")
        assert pool.submit(_ask, spec).result() == _ask(pickle.loads(pickle.dumps(spec))) == "first"
    assert Meter(tmp_path / "usage.db").by_role()["judge"].tokens == 110


def test_version_1_files_open(tmp_path):
    assert ReplyCache(STORED, "m").get(question()) == ChatReply(text="kept")
    with sqlite3.connect(tmp_path / "usage.db") as database:
        database.executescript((STORED / "usage.sql").read_text())
    assert Meter(tmp_path / "usage.db").total() == Usage(2, 200, 20, 0.5, 3.0)


def test_newer_files_are_refused(tmp_path):
    cache = ReplyCache(tmp_path, "m")
    cache.put(question(), ChatReply())
    next(tmp_path.rglob("*.json")).write_text('{"version": 2, "reply": []}')
    sqlite3.connect(tmp_path / "usage.db").execute("PRAGMA user_version = 2")
    for opening in (lambda: cache.get(question()), lambda: Meter(tmp_path / "usage.db")):
        with pytest.raises(TopropeError, match="Upgrade"):
            opening()
