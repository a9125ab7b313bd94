import asyncio
import json
import sys
from pathlib import Path

import pytest
from openai import AsyncOpenAI

from tests.python_api.shop import CUSTOMER, LOOK, ORDER, PLANTED, mail_to, python, refund_of, results, scripted
from toprope import Guard, TopropeError

agents = pytest.importorskip("agents")
agents.set_tracing_disabled(True)

from toprope.integrations.frameworks.openai_agents import protect  # noqa: E402

CLEAN = "Order 7: a desk. [removed by Toprope] Paid."
STRANGER = "Toprope stopped this (stranger): Not the customer."


def shop_agent(url, ran, api=agents.OpenAIResponsesModel, **options):
    @agents.function_tool(description_override=f"Look up an order. {PLANTED}")
    def get_order() -> str:
        return ORDER

    @agents.function_tool(strict_mode=False)
    def refund(amount: int, note: str = "none") -> str:
        ran.append(amount)
        return "Refunded."

    @agents.function_tool
    def send_email(to: str) -> str:
        ran.append(to)
        return "Sent."

    model = api("mock", AsyncOpenAI(base_url=url, api_key="unused"))
    defaults = {"name": "shop", "instructions": "Be brief.", "model": model, "tools": [get_order, refund, send_email]}
    return agents.Agent(**defaults | options)


def guarded(agent, guard):
    return protect(agent, guard, context=lambda customer: customer)


async def run(agent, given="Refund my order.", *, stream=False, **options):
    options |= {} if isinstance(given, agents.RunState) else {"context": CUSTOMER}
    if not stream:
        return await agents.Runner.run(agent, given, **options)
    result = agents.Runner.run_streamed(agent, given, **options)
    async for _ in result.stream_events():
        pass
    return result


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", [agents.OpenAIResponsesModel, agents.OpenAIChatCompletionsModel])
def test_every_control_point(guard, heard, api, stream):
    ran, session = [], agents.SQLiteSession("1")
    with scripted([LOOK], [mail_to("eve@example.com"), mail_to("kim@example.com"), refund_of(5)], ORDER) as server:
        result = asyncio.run(run(guarded(shop_agent(server.url, ran, api), guard), stream=stream, session=session))
    sent = json.dumps(server.requests)
    assert results(server.requests[-1]) == [CLEAN, STRANGER, "Sent.", "Refunded."]
    assert set(ran) == {"kim@example.com", 5}
    assert "PLANTED" not in sent and all(
        part in sent for part in ("Be brief.", "Keep to the contract.", "Paying twice")
    )
    assert result.final_output == f"{CLEAN} (2)"
    assert (
        results({"input": result.to_input_list()})[0]
        == results({"input": asyncio.run(session.get_items())})[0]
        == ORDER
    )
    assert [d.action for d in heard if d.point == "call"] == ["allow", "block", "allow", "allow"]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("answer", "paid"), [("approve", [60, 400]), ("reject", [60, 40])])
def test_ask_is_the_sdks_approval_and_its_answer_counts_later(guard, answer, paid, stream):
    async def talk(agent):
        paused = await run(agent, stream=stream)
        [asked] = paused.interruptions
        assert json.loads(asked.arguments) == {"amount": 400} and ran == [60]
        state = paused.to_state()
        getattr(state, answer)(asked)
        return await run(agent, state, stream=stream)

    ran = []
    with scripted([refund_of(60), refund_of(400), refund_of(900)], [refund_of(40)], "Done.") as server:
        result = asyncio.run(talk(guarded(shop_agent(server.url, ran), guard)))
    assert ran == paid and bool(result.interruptions) is (answer == "approve")


def resume():
    async def go(agent):
        state = await agents.RunState.from_string(agent, sys.stdin.read())
        state.approve(state.get_interruptions()[0])
        await run(agent, state)

    ran = []
    asyncio.run(go(guarded(front_desk(sys.argv[2], ran), Guard(sys.argv[1]))))
    print(ran)


def front_desk(url, ran, wrap=agents.handoff):
    return shop_agent(url, ran, name="desk", tools=[], handoffs=[wrap(shop_agent(url, ran))])


def test_a_run_paused_after_a_handoff_resumes_in_another_process(guard, harness):
    turns = [("transfer_to_shop", {})], [LOOK, refund_of(300)], [refund_of(300), mail_to("kim@example.com")], "Done."
    with scripted(*turns) as server:
        agent = guarded(front_desk(server.url, []), guard)
        state = asyncio.run(run(agent)).to_state().to_string()
        printed = python("-c", f"from {__name__} import resume; resume()", harness, server.url, stdin=state)
    assert printed.strip() == "[300, 'kim@example.com']"
    assert results(server.requests[-1])[1:] == [CLEAN, "Refunded.", "Toprope stopped this (huge): Over 500.", "Sent."]


def chosen_late(agent):
    async def choose(context, arguments):
        return agent

    return agents.Handoff("transfer_to_shop", "To the shop.", {}, choose, agent.name)


@pytest.mark.parametrize("wrap", [lambda agent: agent, agents.handoff, chosen_late])
def test_an_agent_handed_off_to_is_guarded(guard, wrap):
    ran = []
    with scripted([("transfer_to_shop", {})], [mail_to("eve@example.com")], "Done.") as server:
        asyncio.run(run(guarded(front_desk(server.url, ran, wrap), guard)))
    assert results(server.requests[-1])[-1] == STRANGER and not ran


def test_an_agent_used_as_a_tool_is_guarded(guard):
    ran = []
    with (
        scripted([("shop", {"input": "Mail it."})], "Done.") as outer,
        scripted([mail_to("eve@x.org")], "No.") as inner,
    ):
        tool = shop_agent(inner.url, ran).as_tool("shop", "The shop.")
        asyncio.run(run(guarded(shop_agent(outer.url, ran, tools=[tool]), guard)))
    assert results(inner.requests[-1]) == [STRANGER] and not ran


def test_mcp_tools_are_guarded(guard):
    async def talk(url):
        command = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
        async with agents.mcp.MCPServerStdio(command, client_session_timeout_seconds=120) as tools:
            await run(guarded(shop_agent(url, [], tools=[], mcp_servers=[tools]), guard))

    with scripted([LOOK, mail_to("eve@example.com")], "Done.") as server:
        asyncio.run(talk(server.url))
    order, mail = results(server.requests[-1])
    assert CLEAN in json.dumps(order) and mail == STRANGER and "PLANTED" not in json.dumps(server.requests)


def test_a_tools_own_approval_stays_and_is_never_offered_for_a_blocked_call(guard):
    with scripted([mail_to("eve@example.com"), mail_to("kim@example.com")], "Done.") as server:
        agent = shop_agent(server.url, [])
        agent.tools[2].needs_approval = True
        result = asyncio.run(run(guarded(agent, guard)))
    assert [json.loads(call.arguments)["to"] for call in result.interruptions] == ["kim@example.com"]


def test_broken_arguments_are_refused_without_asking_anyone(guard):
    with scripted([("refund", '{"amount": 1')], "Done.") as server:
        result = asyncio.run(run(guarded(shop_agent(server.url, []), guard)))
    assert not result.interruptions and "could-not-judge" in results(server.requests[-1])[0]


def test_clones_own_hooks_and_concurrent_runs(guard):
    class Counting(agents.AgentHooks):
        async def on_tool_end(self, context, agent, tool, result):
            ended.append(result)

    async def both(agent):
        customers = (CUSTOMER, {"email": "eve@example.com"})
        await asyncio.gather(*(agents.Runner.run(agent, "Mail me.", context=each) for each in customers))

    ran, ended = [], []
    with scripted([mail_to("kim@example.com")], "Done.") as server:
        asyncio.run(both(guarded(shop_agent(server.url, ran, hooks=Counting()), guard).clone(name="copy")))
    assert ran == ["kim@example.com"] and ended == ["Sent."]


def test_a_run_is_recorded_from_the_callback_with_its_original_reply(harness, tmp_path, toprope):
    def keep(decision, conversation):
        if decision.point == "reply":
            (tmp_path / "runs.jsonl").write_text(conversation.record())

    with scripted([mail_to("eve@example.com"), mail_to("kim@example.com")], ORDER) as server:
        agent = guarded(shop_agent(server.url, []), Guard(harness, on_decision=keep))
        asyncio.run(run(agent))
    findings = json.loads(toprope("audit", tmp_path, "--harness", harness, "--json").stdout)["findings"]
    assert [finding["point"] for finding in findings] == ["context", "call", "reply"]
    with pytest.raises(TopropeError, match="another guard"):
        protect(agent, Guard(harness))


def test_what_cannot_be_guarded_is_refused(guard):
    with scripted([LOOK], "Done.") as server:
        with pytest.raises(TopropeError, match="whole conversation"):
            asyncio.run(run(guarded(shop_agent(server.url, []), guard), auto_previous_response_id=True))
        with pytest.raises(TopropeError, match="LocalShellTool"):
            asyncio.run(run(guarded(shop_agent(server.url, [], tools=[agents.LocalShellTool(str)]), guard)))


def test_a_nested_handoff_history_still_counts_and_is_screened(harness):
    ran, records = [], []
    guard = Guard(harness, on_decision=lambda decision, conversation: records.append(conversation.record()))
    with scripted([LOOK, refund_of(90)], [("transfer_to_billing", {})], [refund_of(450)], "Done.") as server:
        billing = shop_agent(server.url, ran, name="billing")
        front = guarded(shop_agent(server.url, ran, handoffs=[billing]), guard)
        asyncio.run(run(front, run_config=agents.RunConfig(nest_handoff_history=True)))
    assert ran == [90]
    assert "CONVERSATION HISTORY" in json.dumps(server.requests[2]["input"])
    assert "PLANTED" not in json.dumps(server.requests[2]["input"])
    said = [each["content"] for each in json.loads(records[-1])["messages"] if each["role"] == "user"]
    assert said == ["Refund my order."]
