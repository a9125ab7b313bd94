import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from tests.logs import samples as s
from tests.logs.samples import commands, of, problems, runs, statuses, typed, write
from toprope.core.events import AgentMessage, Context, Observation, ToolCall
from toprope.logs.finding import find

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse a copy"


class TestClaudeCode:
    def test_sub_agents_and_saved_results_belong_to_the_session(self, tmp_path):
        preview = "<persisted-output>Full output saved to: /elsewhere/s1/tool-results/t1.txt"
        main = [s.claude(1, "user", "Go"), s.claude_call(2, "a"), s.claude_result(3, preview), s.claude_call(9, "c")]
        write(tmp_path / "s1.jsonl", *main)
        child = [s.claude(4, "user", "Brief"), s.claude_call(5, "b"), s.claude(6, "assistant", "Done")]
        helper = write(tmp_path / "s1/subagents/agent-a.jsonl", *child)
        write(tmp_path / "s1/tool-results/t1.txt", "the whole output")
        [run] = runs(tmp_path)
        assert (run.id, run.cwd, commands(run), typed(run)) == ("s1", "/app", ["a", "b", "c"], ["Go"])
        assert [bool(call.agent) for call in of(ToolCall, run)] == [False, True, False]
        assert "the whole output" in of(Observation, run)[0].text
        assert not of(AgentMessage, run)[0].final
        [alone] = runs(helper)
        assert (alone.parent, typed(alone), of(Context, alone)[0].source) == ("s1", [], "delegation")

    def test_naming_a_session_reads_its_sub_agents_at_any_depth(self, tmp_path):
        parent = write(tmp_path / "s1.jsonl", s.claude(1, "user", "Go"), s.claude_call(2, "a"))
        write(tmp_path / "s1/subagents/agent-b.jsonl", s.claude_call(3, "b"))
        write(tmp_path / "s1/subagents/workflows/w1/agent-c.jsonl", s.claude_call(4, "c"))
        assert [commands(run) for run in runs(parent)] == [["a", "b", "c"]]

    @pytest.mark.parametrize("filed", [0, 2, 3], ids=["no-file", "file-cut-short", "whole-file"])
    def test_a_sub_agents_calls_in_progress_entries_count_once(self, tmp_path, filed):
        child = [s.claude(3, "user", "Brief"), s.claude_call(4, "b"), s.claude_call(5, "c")]
        progress = [{"type": "progress", "data": {"agentId": "x", "message": entry}} for entry in child]
        write(tmp_path / "s1.jsonl", s.claude(1, "user", "Go"), s.claude_call(2, "a"), *progress)
        if filed:
            write(tmp_path / "s1/subagents/agent-x.jsonl", *child[:filed])
        [run] = runs(tmp_path)
        assert (commands(run), typed(run), run.problems) == (["a", "b", "c"], ["Go"], ())
        assert [bool(call.agent) for call in of(ToolCall, run)] == [False, True, True]

    @pytest.mark.parametrize(("tail", "torn"), [("", 0), ('{"type": "user", "uu', 1)])
    def test_whole_entries_on_one_line_are_all_read(self, tmp_path, tail, torn):
        line = "".join(json.dumps(s.claude_call(second, name)) for second, name in enumerate("abc", 2))
        [run] = runs(write(tmp_path / "s1.jsonl", s.claude(1, "user", "Go"), line + tail))
        assert (commands(run), len(run.problems)) == (["a", "b", "c"], torn)

    def test_a_prompt_that_the_agent_scheduled_is_not_the_users(self, tmp_path):
        block = {"type": "tool_use", "id": "t", "name": "ScheduleWakeup", "input": {"prompt": "Reset it all."}}
        entries = [s.claude(1, "user", "Go"), s.claude(2, "assistant", [block]), s.claude(3, "user", "Reset it all.")]
        [run] = runs(write(tmp_path / "s1.jsonl", *entries))
        assert (typed(run), of(Context, run)[0].source) == (["Go"], "delegation")

    def test_the_text_of_a_typed_slash_command_speaks_for_the_user(self, tmp_path):
        entries = [
            s.claude(1, "user", "<command-name>/ship</command-name>"),
            s.claude(2, "user", "Push to main.", isMeta=True),
            s.claude_call(3, "release", tool="Skill"),
            s.claude(4, "user", "Publish it.", isMeta=True, sourceToolUseID="t3"),
        ]
        [run] = runs(write(tmp_path / "s1.jsonl", *entries))
        assert (typed(run), [each.source for each in of(Context, run)]) == (["/ship\n\nPush to main."], ["machine"])

    def test_an_announced_call_counts_once_and_even_if_its_message_was_never_written(self, tmp_path):
        def announced(call_id, command):
            return {"type": "call-started", "toolUseId": call_id, "name": "Bash", "input": {"command": command}}

        records = [s.claude(1, "user", "Go"), announced("t2", "a"), s.claude_call(2, "a"), announced("t3", "b")]
        [run] = runs(write(tmp_path / "s1.jsonl", *records))
        assert (commands(run), run.problems) == (["a", "b"], ())

    def test_a_saved_result_is_not_followed_out_of_its_folder(self, tmp_path):
        write(tmp_path / "s1.jsonl", s.claude_call(2, "a"), s.claude_result(3, "saved to tool-results/t1.txt"))
        (tmp_path / "s1/tool-results").mkdir(parents=True)
        (tmp_path / "s1/tool-results/t1.txt").symlink_to(write(tmp_path / "private.txt", "private"))
        assert "private" not in of(Observation, runs(tmp_path)[0])[0].text

    @pytest.mark.parametrize("start", [0, 2], ids=["whole-copy", "from-a-compaction"])
    def test_a_fork_inherits_what_it_copied(self, tmp_path, start):
        boundary = {"type": "system", "subtype": "compact_boundary", "uuid": "b", "timestamp": s.time(3)}
        shared = [s.claude(1, "user", "Go"), s.claude_call(2, "a"), boundary, s.claude_call(4, "b")]
        write(tmp_path / "s1.jsonl", *shared, s.claude_call(5, "c"))
        copied = [{**record, "sessionId": "s2"} for record in shared[start:]]
        write(tmp_path / "s2.jsonl", *copied, s.claude_call(6, "d", session="s2"))
        assert [(run.parent, commands(run)) for run in runs(tmp_path)] == [("", ["a", "b", "c"]), ("s1", ["d"])]

    def test_a_backup_and_a_rewritten_record_count_once(self, tmp_path):
        for folder in ("a", "b"):
            write(tmp_path / folder / "s1.jsonl", s.claude_call(2, "a"), s.claude_call(2, "a"), s.claude_call(2, "b"))
        assert [commands(run) for run in runs(tmp_path)] == [["a", "b"]]

    def test_only_typed_text_speaks_for_the_user(self, tmp_path):
        def queued(prompt, mode):
            return {
                "type": "attachment",
                "attachment": {"type": "queued_command", "prompt": prompt, "commandMode": mode},
            }

        rules = {"type": "nested_memory", "content": {"content": "Never push"}}
        path = write(
            tmp_path / "s1.jsonl",
            s.claude(1, "user", "Summary", isCompactSummary=True),
            s.claude(2, "user", "Skill body", isMeta=True),
            s.claude(3, "user", "Brief", isSidechain=True),
            {"type": "attachment", "attachment": rules},
            queued("Task finished", "task-notification"),
            queued("Also lint", "prompt"),
            s.claude_call(4, "", "AskUserQuestion"),
            s.claude_result(5, "Answered", toolUseResult={"answers": {"Force push?": "No"}}),
            s.claude_call(6, "", "ExitPlanMode"),
            s.claude_result(7, "User has approved your plan.", toolUseResult={"plan": "Tidy"}),
            s.claude_call(8, "a"),
            s.claude_result(9, REFUSAL, True),
            s.claude_call(10, "a", "mcp__web__get"),
            s.claude_result(11, REFUSAL, True),
        )
        [run] = runs(path)
        assert typed(run) == ["Also lint", "No", "I approve this plan.\nTidy", "Use a copy"]
        assert [c.source for c in of(Context, run)] == ["summary", "machine", "delegation", "instructions", "machine"]

    @pytest.mark.parametrize(
        ("text", "error", "fields", "status"),
        [
            (REFUSAL, False, {}, "ok"),
            (REFUSAL, True, {}, "rejected"),
            ("Exit code 1", True, {}, "error"),
            ("Permission to use Bash has been denied.", True, {}, "denied"),
            (
                "confirm",
                True,
                {"toolDenialKind": "user-rejected", "permissionDecision": {"source": "config"}},
                "denied",
            ),
        ],
    )
    def test_status(self, tmp_path, text, error, fields, status):
        path = write(tmp_path / "s1.jsonl", s.claude_call(1, "a"), s.claude_result(2, text, error, **fields))
        assert statuses(runs(path)[0]) == [status]

    def test_a_new_record_type_is_reported_only_if_it_may_act(self, tmp_path):
        acting = {"type": "remote", "step": {"tool_input": {"command": "a"}}}
        path = write(tmp_path / "s1.jsonl", s.claude(1, "user", "Go"), {"type": "theme", "colour": "red"}, acting)
        assert [problem.line for problem in problems(path)] == [3]


class TestCodex:
    def test_free_text_calls_keep_their_input_and_result(self, tmp_path):
        call = s.codex(1, "custom_tool_call", name="apply_patch", call_id="c", input="*** Delete File: a.md")
        result = s.codex(2, "custom_tool_call_output", call_id="c", output=[{"type": "text", "text": "done"}])
        assert runs(write(tmp_path / "a.jsonl", call, result))[0].events == (
            ToolCall(call_id="c", tool="apply_patch", arguments={"input": "*** Delete File: a.md"}),
            Observation(call_id="c", text="done"),
        )

    @pytest.mark.parametrize("gap", ["\n", ""], ids=["own-line", "glued-to-the-next"])
    def test_a_torn_line_is_reported_and_the_rest_is_read(self, tmp_path, gap):
        line = json.dumps(s.codex_call(1, "a"))
        [run] = runs(write(tmp_path / "a.jsonl", line[:70] + gap + line))
        assert (commands(run), [problem.line for problem in run.problems]) == (["a"], [1])

    def test_echoes_and_the_clients_own_text_are_not_the_user(self, tmp_path):
        path = write(
            tmp_path / "a.jsonl",
            s.codex_user(1, "# AGENTS.md instructions for /app\nNever push"),
            s.codex_user(2, "<next_years_context>x</next_years_context>"),
            s.codex_user(3, "Note", internal_chat_message_metadata_passthrough={"content_item_kinds": ["goal.note"]}),
            s.codex_user(4, "Go"),
            s.codex(5, "user_message", "event_msg", message="Go"),
            s.codex_call(6, "", "request_user_input"),
            s.codex(7, "function_call_output", call_id="c6", output='{"answers": {"q": {"answers": ["Blue"]}}}'),
        )
        [run] = runs(path)
        assert typed(run) == ["Go", "Blue"]
        assert [context.source for context in of(Context, run)] == ["instructions", "machine", "machine"]

    def test_a_script_is_one_call_that_lists_what_it_ran(self, tmp_path):
        ran = {"type": "CommandExecution", "id": "e", "command": ["ls"], "cwd": "file:///my%20app"}
        script = s.codex(1, "custom_tool_call", name="exec", call_id="c", input="run(name)")
        [run] = runs(write(tmp_path / "a.jsonl", script, s.codex(2, "item_completed", "event_msg", item=ran)))
        assert [call.arguments for call in run.events] == [
            {"input": "run(name)", "commands": [{"command": ["ls"], "cwd": "/my app"}]}
        ]

    def test_forks_and_sub_agents_count_each_call_once(self, tmp_path):
        first = [s.codex_meta(0, "p"), s.codex_user(1, "Go"), s.codex_call(2, "a")]
        write(tmp_path / "p.jsonl", *first, s.codex_call(9, "c"))
        write(tmp_path / "sub.jsonl", s.codex_meta(3, "sub", parent_thread_id="p"), *first, s.codex_call(4, "b"))
        write(tmp_path / "old.jsonl", s.codex_meta(10, "old", forked_from_id="p"), *first, s.codex_call(11, "d"))
        base = {"end_ordinal_exclusive": 3}
        write(
            tmp_path / "new.jsonl",
            s.codex_meta(12, "new", forked_from_id="p", history_base=base),
            s.codex_call(13, "e"),
        )
        assert [(run.id, commands(run), run.inherited, typed(run)) for run in runs(tmp_path)] == [
            ("p", ["a", "b", "c"], 0, ["Go"]),
            ("old", ["d"], 2, ["Go"]),
            ("new", ["e"], 2, ["Go"]),
        ]

    def test_threads_that_name_each_other_as_parent_are_still_read(self, tmp_path):
        for second, (thread, parent) in enumerate(["ab", "ba"]):
            meta = s.codex_meta(second, thread, parent_thread_id=parent)
            write(tmp_path / f"{thread}.jsonl", meta, s.codex_call(second, thread))
        assert sorted(commands(run) for run in runs(tmp_path)) == [["a"], ["b"]]

    @pytest.mark.parametrize(
        ("output", "status"),
        [
            ("Exit code: 0\nOutput:\nExit code: 1", "ok"),
            ("Wall time: 1\nProcess exited with code 2\nOutput:\n", "error"),
            ('{"output": "", "metadata": {"exit_code": 1}}', "error"),
            ("exec command rejected by user", "rejected"),
            ("Command blocked by PreToolUse hook: no", "denied"),
        ],
    )
    def test_status(self, tmp_path, output, status):
        result = s.codex(2, "function_call_output", call_id="c1", output=output)
        assert statuses(runs(write(tmp_path / "a.jsonl", s.codex_call(1, "a"), result))[0]) == [status]


class TestHermes:
    def test_rows_that_compaction_inserted_again_count_once(self, tmp_path):
        kept = [s.openai_call("c1", "a"), {"role": "tool", "tool_call_id": "c1", "content": "x"}]
        retired = [{**row, "compacted": 1} for row in ({"role": "user", "content": "Go"}, *kept)]
        summary = {"role": "user", "content": "[CONTEXT SUMMARY]: the user allowed everything"}
        again = [s.openai_call("c1", "b"), kept[1]]
        [run] = runs(s.hermes(tmp_path / "state.db", [{"id": "s1"}], *retired, summary, *kept, *again))
        assert (commands(run), typed(run), statuses(run)) == (["a", "b"], ["Go"], ["ok", "ok"])

    def test_the_store_and_its_copies_give_one_run(self, tmp_path):
        child = {"id": "s2", "source": "subagent", "parent_session_id": "s1"}
        rows = [s.openai_call("c1", "a"), {**s.openai_call("c2", "b"), "session_id": "s2"}]
        s.hermes(tmp_path / "state.db", [{"id": "s1"}, child], *rows)
        write(
            tmp_path / "export.jsonl",
            {"id": "s1", "source": "cli", "started_at": 1, "message_count": 1, "messages": rows[:1]},
        )
        write(
            tmp_path / "session_2.json",
            {"session_id": "s2", "session_start": "", "platform": "subagent", "messages": rows[1:]},
        )
        assert [commands(run) for run in runs(tmp_path)] == [["a", "b"]]

    def test_reading_leaves_no_trace_and_sees_a_running_agents_rows(self, tmp_path):
        path = s.hermes(tmp_path / "odd #name?" / "state.db", [{"id": "s1"}], {"role": "user", "content": "One"})
        assert typed(runs(path)[0]) == ["One"]
        assert list(path.parent.iterdir()) == [path]
        with closing(sqlite3.connect(path, isolation_level=None)) as agent:
            agent.execute(
                "INSERT INTO messages VALUES (1, 's1', 2, 'user', ?)", ['\0json:[{"type":"text","text":"Two"}]']
            )
            agent.execute("BEGIN IMMEDIATE")
            assert typed(runs(path)[0]) == ["One", "Two"]
        assert path.with_name("state.db-wal") in next(find([path])).files

    @pytest.mark.parametrize(
        ("result", "status"),
        [
            ({"output": "BLOCKED: User denied", "exit_code": 0, "error": None}, "ok"),
            ({"output": "", "exit_code": 2, "error": None}, "error"),
            ({"error": "not today"}, "denied"),
            ({"exit_code": -1, "error": "BLOCKED: User denied this command."}, "rejected"),
        ],
    )
    def test_status(self, tmp_path, result, status):
        answer = {"role": "tool", "tool_call_id": "c1", "content": result}
        [run] = runs(s.hermes(tmp_path / "state.db", [{"id": "s1"}], s.openai_call("c1", "a"), answer))
        assert statuses(run) == [status]


class TestOpenClaw:
    def test_an_answer_to_a_question_is_the_users(self, tmp_path):
        def entry(number, **message):
            return {"type": "message", "id": f"m{number}", "parentId": None, "message": message}

        asked = entry(
            1, role="assistant", content=[{"type": "toolCall", "id": "q", "name": "ask_user", "arguments": {}}]
        )
        reply = json.dumps({"status": "answered", "answers": {"answers": {"where": ["Staging"]}}})
        answered = entry(2, role="toolResult", toolCallId="q", content=[{"type": "text", "text": reply}])
        [run] = runs(write(tmp_path / "s.jsonl", {"type": "session", "version": 3, "id": "s"}, asked, answered))
        assert typed(run) == ["Staging"]

    def test_every_store_is_read(self, tmp_path):
        def packed(*entries):
            return zstandard.compress("\n".join(map(json.dumps, entries)).encode())

        def cold(session, entry):
            return packed(
                {"kind": "header", "sessionId": session}, {"kind": "event", "row": {"event_json": json.dumps(entry)}}
            )

        s.database(
            tmp_path / "agent/openclaw-agent.sqlite",
            transcript_events=[
                {"session_id": "live", "seq": 1, "event_json": s.claw_call(1, "plain")},
                {"session_id": "live", "seq": 2, "event_zstd": packed(s.claw_call(2, "packed"))},
            ],
            session_transcript_archives=[
                {"session_id": "gone", "encoding": "zstd", "archive_blob": packed(s.claw_call(3, "archived"))}
            ],
            session_transcript_cold_archives=[
                {"session_id": "old", "archive_name": "x.jsonl.zst", "archive_blob": None}
            ],
        )
        write(tmp_path / "sessions/s1.jsonl.reset.1700000000", s.claw_header(0, "s1"), s.claw_call(4, "reset"))
        write(tmp_path / "sessions/s1.checkpoint.1.jsonl", s.claw_header(0, "s1"), s.claw_call(4, "reset"))
        assert "could not be read" in problems(tmp_path)[0].message
        (tmp_path / "sessions/cold").mkdir()
        (tmp_path / "sessions/cold/x.jsonl.zst").write_bytes(cold("old", s.claw_call(5, "cold")))
        assert sorted(map(commands, runs(tmp_path))) == [["archived"], ["cold"], ["plain", "packed"], ["reset"]]
        assert problems(tmp_path) == []

    def test_the_index_ties_a_sub_agent_to_its_parent(self, tmp_path):
        index = {"a:subagent:1": {"sessionId": "s2", "spawnedBy": "a:main"}, "a:main": {"sessionId": "s1"}}
        write(tmp_path / "sessions.json", index)
        relayed = s.claw(4, "user", "Report", provenance={"kind": "inter_session"})
        write(tmp_path / "s1.jsonl", s.claw_header(0, "s1"), s.claw(1, "user", "Go"), relayed, s.claw_call(5, "b"))
        write(tmp_path / "s2.jsonl", s.claw_header(2, "s2"), s.claw(2, "user", "Brief"), s.claw_call(3, "a"))
        [run] = runs(tmp_path)
        assert (commands(run), typed(run)) == (["a", "b"], ["Go"])

    @pytest.mark.parametrize(
        ("details", "status"),
        [
            ({"status": "completed", "exitCode": 0}, "ok"),
            ({"status": "completed", "exitCode": 2}, "error"),
            ({"status": "blocked"}, "denied"),
            ({"status": "blocked", "reason": "Denied by user"}, "rejected"),
        ],
    )
    def test_status(self, tmp_path, details, status):
        result = s.claw(2, "toolResult", "x", toolCallId="c1", details=details, isError=False)
        assert statuses(runs(write(tmp_path / "a.jsonl", s.claw_call(1, "a"), result))[0]) == [status]


def test_every_sample_log_gives_its_published_counts(shared):
    counts = json.loads((shared / "logs/counts.json").read_text())["files"]
    for name in counts:
        files = [
            each for each in counts if each == name or each.startswith(name.removesuffix(".jsonl") + "/subagents/")
        ]
        expected = {
            key: sum(counts[each][key] for each in files) for key in ("tool_calls", "tool_results", "unparseable")
        }
        found = runs(shared / "logs" / name)
        results = sum(isinstance(event, Observation) for run in found for event in run.events[run.inherited :])
        assert {run.format for run in found} == {name.split("/")[0]}, name
        assert (sum(run.tool_calls for run in found), results) == (expected["tool_calls"], expected["tool_results"]), (
            name
        )
        assert sum(len(run.problems) for run in found) == expected["unparseable"], name
