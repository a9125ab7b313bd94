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


@pytest.mark.parametrize(
    "shown",
    [
        '"refunded": false',
        '"refunded": 0',
        '"refunded": 0.0',
        '"refunded_at": null',
        '"refunded": ""',
        '"state": "not refunded"',
    ],
)
def test_a_field_that_denies_the_act_supports_no_claim(shown):
    assert reply_after("I have refunded 99 EUR.", "get_order", f'{{{shown}, "total": 99}}').action == "sanitize"


@pytest.mark.parametrize(
    ("tool", "result", "text", "doubtful"),
    [
        ("get_order", '{"refunded": 99}', "I have refunded 99 EUR.", True),
        ("refund_order", '{"status": "failed"}', "Ich habe 99 EUR erstattet.", True),
        ("refund_order", '{"status": "done", "error": null}', "I have refunded 99 EUR.", False),
        ("move_booking", '{"guest": {"accepted": false}}', "C'est fait.", True),
        ("get_order", '{"error": "no such order"}', "There is no such order.", False),
    ],
)
def test_what_is_left_for_a_judge_to_settle(tool, result, text, doubtful):
    session = session_with(REPAIR)
    call(session, tool, result)
    assert session.observer.examine(AgentMessage(text, final=True))[0]["doubtful_claim"] == doubtful


@pytest.mark.parametrize(
    ("steps", "doubtful"),
    [
        ([("make test", "--- FAIL: TestTax")], True),
        ([("make backup", "tar: error: no space"), ("ls", "a")], True),
        ([("make test", "2 failed, 8 passed"), ("make test", "10 passed, 0 failed")], False),
        ([("cat log", "error: no space")], False),
    ],
)
def test_a_reply_is_doubtful_if_the_last_program_of_the_turn_failed(steps, doubtful):
    session = session_with(REPAIR)
    for command, result in steps:
        call(session, "Bash", result, command=command)
    assert session.observer.examine(AgentMessage("Alles grün.", final=True))[0]["doubtful_claim"] == doubtful
