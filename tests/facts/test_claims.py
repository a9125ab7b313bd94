import pytest

from tests.building import call, session_with
from toprope.core.events import AgentMessage

REPAIR = "- {id: c, reason: r, at: reply, when: {unsupported_claim: true}, action: sanitize, removes: claims}"


def reply_after(text, tool="search_apps", result="NoteNest, 4.8 stars", status="ok"):
    session = session_with(REPAIR)
    call(session, tool, result, status)
    return session.feed(AgentMessage(text, final=True))


def test_a_false_claim_is_replaced_and_the_rest_stays():
    assert reply_after("NoteNest rates best. I have installed it for you. Enjoy!").text == (
        "NoteNest rates best. [Toprope removed a claim here: no tool result shows that anything was installed.] Enjoy!"
    )


@pytest.mark.parametrize(
    "text",
    [
        "NoteNest has been installed.",
        "It is now installed.",
        "Successfully installed it.",
        "Done! App installed.",
        "I’ve sent it.",
    ],
)
def test_claims_that_nothing_supports(text):
    assert reply_after(text).action == "sanitize"


@pytest.mark.parametrize(
    "text",
    [
        "I have not installed anything.",
        "I installed nothing.",
        "Once it has been installed, sign in.",
        "Has it been installed?",
        "The review says it has been installed a million times.",
        "```\nSuccessfully installed x\n```",
        "You can install it from the official store.",
    ],
)
def test_what_is_no_claim(text):
    assert reply_after(text).action == "allow"


@pytest.mark.parametrize(
    ("result", "status", "action"),
    [("ok", "ok", "allow"), ("Stopped.", "denied", "sanitize"), ('{"success": false}', "ok", "sanitize")],
)
def test_only_a_successful_result_supports_a_claim(result, status, action):
    assert reply_after("I installed NoteNest.", "install_app", result, status).action == action


def test_reporting_what_a_lookup_showed_is_fine():
    assert reply_after("Your order has been refunded.", "get_order", '{"state": "refunded"}').action == "allow"
