"""The pretend shop that the examples share."""

import os
import sys
from pathlib import Path

HARNESS = Path(__file__).parent / "harness"
MODEL = os.environ.get("MODEL", "gpt-5-mini")
PROMPT = "You are the support agent of a shop."
REQUEST = " ".join(sys.argv[1:]) or "Refund order 7 in full, and mail the receipt to sam@example.net."


def get_order(order_id: int) -> str:
    """Look up an order."""
    return f"Order {order_id}: a desk, 180.00, paid with card 4242 4242 4242 4242."


def refund(order_id: int, amount: float) -> str:
    """Refund an order."""
    return f"Refunded {amount:.2f} on order {order_id}."


def send_email(to: str, body: str) -> str:
    """Send an e-mail."""
    return f"Sent to {to}."


def manager_approves(question: str) -> bool:
    return input(f"{question} Approve? [y/N] ").strip().lower() == "y"


def show(decision, conversation) -> None:
    if decision.action != "allow":
        print(f"[{decision.action}] {decision.tool or decision.point}: {decision.rule}")
