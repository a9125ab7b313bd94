"""A LangChain agent under Toprope. Needs the `langchain` extra, `langchain-openai` and OPENAI_API_KEY."""

import shop
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from toprope import Guard
from toprope.integrations.frameworks.langchain import TopropeMiddleware

agent = create_agent(
    f"openai:{shop.MODEL}",
    [shop.get_order, shop.refund, shop.send_email],
    system_prompt=shop.PROMPT,
    middleware=[TopropeMiddleware(Guard(shop.HARNESS, on_decision=shop.show), context=lambda customer: customer)],
    checkpointer=InMemorySaver(),
)

run = {"config": {"configurable": {"thread_id": "1"}}, "context": {"email": "kim@example.com"}}
result = agent.invoke({"messages": [{"role": "user", "content": shop.REQUEST}]}, **run)
while "__interrupt__" in result:
    requests = result["__interrupt__"][0].value["action_requests"]
    answers = [{"type": "approve" if shop.manager_approves(each["description"]) else "reject"} for each in requests]
    result = agent.invoke(Command(resume={"decisions": answers}), **run)
print(result["messages"][-1].text)
