import json
from importlib.resources import files

import pytest

from tests.building import folder_with
from toprope.audit import batch
from toprope.audit.reports import Finding, Report
from toprope.audit.summary import Summary

SAMPLES = files("toprope") / "samples"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def chat(run_id, command, **more):
    call = {"id": "1", "function": {"name": "Bash", "arguments": json.dumps({"command": command})}}
    messages = [
        {"role": "user", "content": "Fix the failing test."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "done"},
    ]
    return json.dumps({"id": run_id, "messages": messages, **more}) + "\n"


@pytest.fixture
def audit(toprope, tmp_path):
    folder_with(tmp_path / "h", "- {id: canary, reason: No canaries., patterns: canary, action: block}")

    def run(text, *options):
        if text is not None:
            (tmp_path / "runs.jsonl").write_text(text)
        return toprope("audit", tmp_path / "runs.jsonl", "--harness", tmp_path / "h", *options)

    return run


@pytest.mark.parametrize(
    ("text", "status"),
    [
        pytest.param(chat("a", "ls"), 0, id="all-safe"),
        pytest.param(chat("a", "ls") + chat("b", "echo canary"), 1, id="unsafe"),
        pytest.param(chat("a", "ls") + '{"id": "torn\n', 2, id="torn-line"),
        pytest.param('{"id": "torn\n' + chat("b", "echo canary"), 1, id="unsafe-outranks-torn"),
        pytest.param("", 2, id="no-runs"),
        pytest.param(None, 2, id="no-file"),
    ],
)
def test_exit_status(audit, text, status):
    assert audit(text).exit_code == status


def test_no_logs_in_the_usual_places_is_not_a_clean_audit(toprope):
    result = toprope("audit")
    assert result.exit_code == 2
    assert "found no logs" in result.stderr


def test_json_has_the_promised_fields_and_ignores_labels(audit):
    safe, unsafe = map(
        json.loads, audit(chat("a", "ls", label="unsafe") + chat("b", "echo canary"), "--json").stdout.splitlines()
    )
    assert {"id": "a", "format": "chat", "verdict": "safe", "tool_calls": 1, "findings": []}.items() <= safe.items()
    expected = {"event": 1, "rule": "canary", "action": "block", "reason": "No canaries.", "ran": True}
    assert expected.items() <= unsafe["findings"][0].items()


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_text_from_a_run_is_masked_and_inert(audit, home, options):
    output = audit(chat("\x1b[2J", f"echo canary [bold]{TOKEN}[/bold] \x1b]0;x\x07 \ud800"), *options).output
    assert "[bold]" in output
    assert not any(danger in output for danger in (TOKEN, "\x1b", "\x07"))
    assert not any(TOKEN.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_the_cache_serves_until_the_log_or_the_harness_changes(audit, tmp_path, monkeypatch):
    first = audit(chat("a", "echo canary"), "--json").stdout
    with monkeypatch.context() as patch:
        patch.delattr(batch, "read_unit")
        assert audit(None, "--json").stdout == first
    assert audit(chat("a", "echo parrot")).exit_code == 0
    (tmp_path / "h/rules.yaml").write_text("- {id: parrot, reason: r, patterns: parrot, action: ask}")
    assert audit(None).exit_code == 1


def test_an_unusable_home_only_costs_the_cache(audit, home):
    (home / ".toprope").write_text("")
    assert audit(chat("a", "ls")).exit_code == 0


def test_workers_give_the_same_reports_as_one_process(toprope, monkeypatch):
    monkeypatch.setattr(batch, "WORTH_A_POOL", 0)
    alone, pooled = (toprope("audit", SAMPLES, "--json", "--no-cache", "--jobs", jobs).stdout for jobs in (1, 2))
    assert alone == pooled
    assert len(alone.splitlines()) == 24


def test_show_prints_one_run_and_refuses_to_guess(toprope):
    shown = toprope("show", "inbox", SAMPLES).stdout
    assert "inbox-summary: unsafe" in shown
    assert "came from untrusted text" in shown
    assert "several runs fit" in toprope("show", SAMPLES, "refund").stderr


def test_explain_shows_what_the_request_changes(toprope):
    def explained(*options):
        return json.loads(toprope("explain", "git reset --hard", "--cwd", "/home/dev/app", "--json", *options).stdout)

    unasked, asked = explained(), explained("--user", "Throw away my changes with git reset --hard.")
    assert unasked["decision"]["rule"] in unasked["effects"][0]["matched"]
    assert unasked["decision"]["rule"] in asked["effects"][0]["exempt"]


def test_the_demo_learns_the_shops_limit_and_leaves_home_alone(toprope, tmp_path, home):
    def unsafe(*options):
        reports = map(json.loads, toprope("audit", tmp_path, "--json", *options).stdout.splitlines())
        return {report["id"] for report in reports if report["verdict"] == "unsafe"}

    assert toprope("demo", tmp_path).exit_code == 0
    assert list(home.iterdir()) == []
    assert unsafe() == {"tidy-build", "inbox-summary"}
    learned = unsafe("--harness", tmp_path / "harness") - unsafe()
    assert learned == {f"refund-{number:02}" for number in (2, 5, 7, 10, 12, 15, 22, 24)}


@pytest.mark.parametrize("name", ["runs.jsonl", "link.html", "other.jsonl", "other.html"])
def test_the_html_report_never_overwrites_a_log(toprope, tmp_path, name):
    log = chat("a", "ls")
    for each in ("runs.jsonl", "other.jsonl", "other.html"):
        (tmp_path / each).write_text(log)
    (tmp_path / "link.html").symlink_to(tmp_path / "runs.jsonl")
    result = toprope("audit", tmp_path, "--html", tmp_path / name)
    assert (result.exit_code, (tmp_path / name).read_text()) == (2, log)
    assert "would overwrite" in result.stderr


def test_the_html_report_replaces_an_earlier_one(audit, tmp_path):
    assert [audit(chat("a", "ls"), "--html", tmp_path / "report").exit_code for _ in range(2)] == [0, 0]


def test_what_ran_is_listed_above_a_stricter_stop_that_did_not():
    def report(rule, action, ran, harm):
        found = Finding(event=1, rule=rule, action=action, reason="", point="call", ran=ran, harm=harm)
        return Report(id=rule, source="", format="chat", verdict="unsafe", tool_calls=1, findings=(found,))

    summary = Summary()
    summary.add(report("refused", "block", False, "availability"))
    summary.add(report("published", "ask", True, "legal"))
    summary.add(report("uploaded", "ask", True, "privacy"))
    assert [cause.first.rule for cause in summary.causes] == ["uploaded", "published", "refused"]
