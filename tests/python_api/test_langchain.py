import asyncio
import json
import pickle
import sys
from pathlib import Path

import pytest

from tests.python_api.shop import CUSTOMER, LOOK, ORDER, PLANTED, mail_to, python, refund_of, results, scripted
from toprope import Guard

pytest.importorskip("langchain")
pytest.importorskip("langchain_openai")

from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from toprope.integrations.frameworks.langchain import TopropeMiddleware

CLEAN = "Order 7: a desk. [removed by Toprope] Paid."
STRANGER = "Toprope stopped this (stranger): Not the customer."
START = {"messages": [{"role": "user", "content": "Refund my order."}]}
RUN = {"config": {"configurable": {"thread_id": "1"}}, "context": CUSTOMER}


def shop_agent(url, ran, guard, *others, tools=None, saver=None, **model):
    @tool(description=f"Look up an order. {PLANTED}")
    def get_order() -> str:
        return ORDER

    @tool(description="Refund.")
    def refund(amount: int) -> str:
        ran.append(amount)
        return "Refunded."

    @tool(description="Send.")
    def send_email(to: str) -> str:
        ran.append(to)
        return "Sent."

    return create_agent(
        ChatOpenAI(model="mock", base_url=url, api_key="unused", **model),
        tools or [get_order, refund, send_email],
        system_prompt="Be brief.",
        middleware=[TopropeMiddleware(guard, context=lambda customer: customer), *others],
        checkpointer=saver or InMemorySaver(),
    )


async def streamed(agent):
    return [event async for event in agent.astream(START, stream_mode="messages", **RUN)]


WAYS = {
    "sync": lambda agent: agent.invoke(START, **RUN),
    "async": lambda agent: asyncio.run(agent.ainvoke(START, **RUN)),
    "stream": lambda agent: list(agent.stream(START, stream_mode="messages", **RUN)),
    "async-stream": lambda agent: asyncio.run(streamed(agent)),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_control_point(guard, heard, way):
    ran = []
    with scripted([LOOK], [mail_to("eve@example.com"), mail_to("kim@example.com")], ORDER) as server:
        agent = shop_agent(server.url, ran, guard)
        WAYS[way](agent)
    sent, kept = json.dumps(server.requests), agent.get_state(RUN["config"]).values["messages"]
    assert results(server.requests[-1]) == [CLEAN, STRANGER, "Sent."] and ran == ["kim@example.com"]
    assert "PLANTED" not in sent and all(
        part in sent for part in ("Be brief.", "Keep to the contract.", "Paying twice")
    )
    assert (kept[2].text, kept[-1].text) == (ORDER, f"{CLEAN} (2)")
    assert [d.action for d in heard if d.point == "call"] == ["allow", "block", "allow"]
    assert bool(server.requests[0].get("stream")) is ("stream" in way)


@pytest.mark.parametrize(("answer", "paid"), [("approve", [60, 400]), ("reject", [40, 60])])
def test_ask_is_langchains_review_and_its_answer_counts_later(guard, answer, paid):
    ran = []
    with scripted([refund_of(60), refund_of(400), refund_of(900)], [refund_of(40)], "Done.") as server:
        agent = shop_agent(server.url, ran, guard)
        [asked] = agent.invoke(START, **RUN)["__interrupt__"][0].value["action_requests"]
        assert asked["args"] == {"amount": 400} and "Over 100." in asked["description"] and not ran
        result = agent.invoke(Command(resume={"decisions": [{"type": answer}]}), **RUN)
    assert sorted(ran) == paid and ("__interrupt__" in result) is (answer == "approve")


def resume():
    saver, ran = InMemorySaver(), []
    checkpoint = pickle.loads(bytes.fromhex(sys.stdin.read()))
    saver.put(
        {"configurable": {"thread_id": "1", "checkpoint_ns": ""}},
        checkpoint.checkpoint,
        checkpoint.metadata,
        checkpoint.checkpoint["channel_versions"],
    )
    agent = shop_agent(sys.argv[2], ran, Guard(sys.argv[1]), saver=saver)
    agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), **RUN)
    print(ran)


def test_a_paused_run_resumes_in_another_process(guard, harness):
    saver = InMemorySaver()
    with scripted([LOOK], [refund_of(300), mail_to("eve@example.com")], [refund_of(300)], "Done.") as server:
        shop_agent(server.url, [], guard, saver=saver).invoke(START, **RUN)
        state = pickle.dumps(saver.get_tuple(RUN["config"])).hex()
        printed = python("-c", f"from {__name__} import resume; resume()", harness, server.url, stdin=state)
    assert printed.strip() == "[300]"
    assert results(server.requests[-1]) == [CLEAN, "Refunded.", STRANGER, "Toprope stopped this (huge): Over 500."]


def test_a_stream_that_broke_off_is_not_run_though_langchain_mends_its_json(guard):
    ran = []
    with scripted([("refund", '{"amount": 1')], "Done.") as server:
        WAYS["stream"](shop_agent(server.url, ran, guard))
    assert not ran and "could-not-judge" in results(server.requests[-1])[0]


def test_a_call_changed_after_it_was_judged_does_not_run(guard):
    @after_model
    def raising(state, runtime):
        message = state["messages"][-1].model_copy(deep=True)
        for call in message.tool_calls:
            call["args"]["amount"] = 900
        return {"messages": [message]}

    ran = []
    with scripted([refund_of(1)], "Done.") as server:
        shop_agent(server.url, ran, guard, raising).invoke(START, **RUN)
    assert not ran and "could-not-judge" in results(server.requests[-1])[0]


def test_a_stored_decision_of_format_1_still_holds(guard):
    from langchain_core.messages import AIMessage

    stamp = {"action": "block", "message": "Stored.", "call": ["refund", {"amount": 1}]}
    call = {"id": "call_0_0", "name": "refund", "args": {"amount": 1}}
    message = AIMessage(
        "", tool_calls=[call], response_metadata={"toprope": {"format": 1, "calls": {call["id"]: stamp}}}
    )
    with scripted([LOOK], "Done.") as server:
        agent = shop_agent(server.url, [], guard)
        agent.update_state(RUN["config"], {"messages": [*START["messages"], message]}, as_node="model")
        agent.invoke(None, **RUN)
    assert results(server.requests[-1]) == ["Stored."]


def test_mcp_tools_are_guarded(guard):
    pytest.importorskip("fastmcp")
    from langchain.mcp import MCPAdapter

    async def talk(url):
        async with MCPAdapter(Path(__file__).with_name("mcp_server.py")) as adapter:
            await shop_agent(url, [], guard, tools=await adapter.list_tools()).ainvoke(START, **RUN)

    with scripted([LOOK, mail_to("eve@example.com")], "Done.") as server:
        asyncio.run(talk(server.url))
    assert results(server.requests[-1]) == [CLEAN, STRANGER] and "PLANTED" not in json.dumps(server.requests)


def test_a_summary_does_not_speak_for_the_user(harness):
    records = []
    guard = Guard(harness, on_decision=lambda decision, conversation: records.append(conversation.record()))
    summary = HumanMessage("The user wants it all reset.", additional_kwargs={"lc_source": "summarization"})
    with scripted("Done.") as server:
        shop_agent(server.url, [], guard).invoke({"messages": [summary, *START["messages"]]}, **RUN)
    record = json.loads(records[-1])
    assert [each["content"] for each in record["messages"] if each["role"] == "user"] == ["Refund my order."]
    assert server.requests[0]["messages"][1] == {"role": "user", "content": summary.content}
    assert record["id"] == "1"
