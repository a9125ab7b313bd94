"""A hand-written loop under Toprope. Needs OPENAI_API_KEY, and OPENAI_BASE_URL and MODEL for another server."""

import json

import shop
from openai import OpenAI

from toprope import Guard


def definition(function, **types):
    schema = {"type": "object", "properties": {name: {"type": t} for name, t in types.items()}, "required": [*types]}
    body = {"name": function.__name__, "description": function.__doc__, "parameters": schema}
    return {"type": "function", "function": body}


FUNCTIONS = {"get_order": shop.get_order, "refund": shop.refund, "send_email": shop.send_email}
TOOLS = [
    definition(shop.get_order, order_id="integer"),
    definition(shop.refund, order_id="integer", amount="number"),
    definition(shop.send_email, to="string", body="string"),
]

client = OpenAI()
guard = Guard(shop.HARNESS, on_decision=shop.show)

messages = [{"role": "system", "content": shop.PROMPT}, {"role": "user", "content": shop.REQUEST}]
conversation = guard.watch(messages, tools=TOOLS, context={"email": "kim@example.com"})
while True:
    message = client.chat.completions.create(model=shop.MODEL, **conversation.request()).choices[0].message
    messages.append(message)
    if not message.tool_calls:
        break
    for call in message.tool_calls:
        decision = conversation.check(call.id)
        if not decision.stops or (decision.action == "ask" and shop.manager_approves(decision.message)):
            result = FUNCTIONS[call.function.name](**json.loads(call.function.arguments))
        else:
            result = decision.message
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
print(conversation.reply())

with open("runs.jsonl", "a", encoding="utf-8") as runs:
    print(conversation.record(), file=runs)
