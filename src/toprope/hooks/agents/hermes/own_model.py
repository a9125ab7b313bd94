"""Hermes's own model, which the plugin reaches."""

from toprope.hooks.agents.routes import Errand, through_mailbox
from toprope.models.chat import ChatReply

SPENDS = "The model that Hermes runs on, or the one that you name, through its provider. It spends that account"


def ask(errand: Errand) -> ChatReply:
    return through_mailbox(errand, "Toprope's plugin did not answer. Restart Hermes")


def answering_arguments(mailbox: str) -> list[str]:
    return ["toprope-judge", mailbox]
