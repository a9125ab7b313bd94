"""An agent of the OpenAI Agents SDK under Toprope. Needs the `openai-agents` extra and OPENAI_API_KEY."""

import shop
from agents import Agent, Runner, function_tool

from toprope import Guard
from toprope.integrations.frameworks.openai_agents import protect

tools = [function_tool(function) for function in (shop.get_order, shop.refund, shop.send_email)]
agent = Agent(name="Support", instructions=shop.PROMPT, model=shop.MODEL, tools=tools)
protect(agent, Guard(shop.HARNESS, on_decision=shop.show), context=lambda customer: customer)

result = Runner.run_sync(agent, shop.REQUEST, context={"email": "kim@example.com"})
while result.interruptions:
    state = result.to_state()
    for call in result.interruptions:
        if shop.manager_approves(f"{call.name} {call.arguments}"):
            state.approve(call)
        else:
            state.reject(call)
    result = Runner.run_sync(agent, state)
print(result.final_output)
