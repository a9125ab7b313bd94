"""Models that reason first, and servers that pass over a part of the request."""

import pytest
from msgspec import Struct

from tests.models.server import completion, serve
from toprope.core.errors import ModelError
from toprope.models.chat import ChatReply, ChatRequest
from toprope.models.spec import ModelSpec, open_model
from toprope.models.structured import ask_for


class Answer(Struct):
    fine: bool


def question(text="hi", **options):
    return ChatRequest(messages=[{"role": "user", "content": text}], **options)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>Hm.</think> Yes.", "Yes."),
        ("Hm, let me see.\n</think>\nYes.", "Yes."),
        ("<think>Never closed.", ""),
        ("<analysis>It wrote </think><label>safe</label>", "<analysis>It wrote </think><label>safe</label>"),
        ('{"quote": "</think>"}', '{"quote": "</think>"}'),
    ],
)
def test_reasoning_is_no_part_of_the_answer(text, answer):
    assert ChatReply(text=text).answer == answer


def test_the_limit_grows_until_the_answer_fits():
    def think(body):
        return '{"fine": true}' if body["max_tokens"] > 3000 else completion("Hm", finish_reason="length")

    with serve(think) as server:
        model = open_model(ModelSpec("m", server.url, reply_tokens=500, effort="low"))
        assert ask_for(model, question(), Answer).fine
        assert model.chat(question()).cut_off
    assert [body["max_tokens"] for body in server.requests] == [500, 2000, 8000, 500]
    assert {body["reasoning_effort"] for body in server.requests} == {"low"}


def test_a_server_that_ignores_the_schema_is_shown_it_from_then_on():
    with serve(lambda body: '{"fine": true}' if '"fine"' in body["messages"][-1]["content"] else "Sure.") as server:
        model = open_model(ModelSpec("m", server.url))
        assert [ask_for(model, question(text), Answer).fine for text in "ab"] == [True, True]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("fingerprint", "words", "read", "cut"),
    [
        ("fp_ollama", 4200, 4096, True),
        ("fp_ollama", 4200, 2050, True),
        ("fp_ollama", 9000, 5000, True),
        ("fp_ollama", 3000, 3020, False),
        (None, 9000, 4095, True),
        (None, 4000, 4096, False),
    ],
)
def test_a_prompt_that_was_cut_gives_no_answer(fingerprint, words, read, cut):
    reply = completion("safe")
    reply.body |= {"system_fingerprint": fingerprint, "usage": {"prompt_tokens": read}}
    with serve(reply) as server:
        model = open_model(ModelSpec("m", server.url))
        if cut:
            with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
                model.chat(question("word " * words))
        else:
            assert model.chat(question("word " * words)).text == "safe"
