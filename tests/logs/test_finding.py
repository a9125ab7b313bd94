import gzip
import json
import pickle

import pytest
import zstandard

from tests.logs import samples as s
from tests.logs.samples import chat, problems, runs, write
from toprope.logs import files, finding
from toprope.logs.finding import find
from toprope.logs.places import usual_places
from toprope.logs.reading import read, read_unit

LINE = json.dumps(chat()).encode() + b"\n"


def test_a_folders_other_files_are_passed_over_unless_named(tmp_path):
    others = [
        write(tmp_path / "package.json", {"name": "app"}),
        write(tmp_path / "tsconfig.json", "{", "// a comment", "}"),
        write(tmp_path / "notes.md", "# Notes"),
        write(tmp_path / "a.trajectory.jsonl", {"traceSchema": "x"}),
        write(tmp_path / "empty.jsonl"),
        s.database(tmp_path / "cache.db", cache=[{"a": 1}]),
    ]
    log = write(tmp_path / "a.jsonl", chat())
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(runs(tmp_path, log)) == 1
    assert [problem.source for problem in problems(*others)] == list(map(str, others))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", b'{"turns": []}\n', "not a log in any known format"),
        ("a.json", json.dumps(chat(), indent=1).encode()[:-9], "not valid JSON"),
        ("a.jsonl", LINE.decode().encode("utf-16"), "UTF-16"),
        ("a.json", LINE.decode().encode("utf-16"), "UTF-16"),
        ("a.jsonl.gz", gzip.compress(LINE)[:-12], "could not be read"),
        ("a.jsonl.zst", zstandard.compress(LINE)[:-4], "cut short"),
        ("state.db", b"SQLite format 3\0" + b"x" * 200, "database could not be read"),
        ("a.jsonl", LINE + b'{"messages": ' + b"[" * 100_000, "nested too deeply"),
        ("a.jsonl", b"[" * 100_000, "nested too deeply"),
        ("a.jsonl", LINE.replace(b'\\"ls\\"', b"[" * 150 + b"]" * 150), "nested more than 100"),
        ("a.jsonl.gz", gzip.compress(b"\n" * 1_000_000), "blank lines"),
        ("a.jsonl", LINE + b"x\n" * 5000, "gave up"),
        ("a.jsonl", LINE + b"1\n" * 5000, "gave up"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_log_that_cannot_be_read_is_reported(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    assert cause in problems(tmp_path)[-1].message


def test_a_missing_path_is_reported(tmp_path):
    assert "no such file" in problems(tmp_path / "gone")[0].message


@pytest.mark.parametrize(
    ("limit", "name", "data", "cause", "kept"),
    [
        ("MAX_LINE", "a.jsonl", b'{"a": "' + b"x" * 5000 + b'"}\n' + LINE, "longer than", 1),
        ("MAX_UNPACKED", "a.jsonl.gz", gzip.compress(LINE * 9), "unpacks to more than", 1000 // len(LINE)),
        ("MAX_DOCUMENT", "a.json", json.dumps([chat()] * 9).encode(), "one run a line", 0),
    ],
    ids=["line", "unpacked", "document"],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, name, data, cause, kept):
    monkeypatch.setattr(files, limit, 1000)
    (tmp_path / name).write_bytes(data)
    [problem] = problems(tmp_path)
    assert cause in problem.message
    assert len(list(read([tmp_path]))) == kept + 1


def test_one_broken_run_in_an_array_does_not_hide_the_next(tmp_path):
    text = json.dumps([chat(id="a"), chat(id="b"), chat(id="c")], indent=2).replace('"b",', '"b"')
    first, problem, last = read([write(tmp_path / "a.json", text)])
    assert (first.run.id, last.run.id, text.splitlines()[problem.line - 2].strip()) == ("a", "c", '"id": "b"')


def test_units_read_apart_give_what_one_pass_gives(tmp_path, monkeypatch):
    monkeypatch.setattr(finding, "_PART_SIZE", 500)
    plain = write(tmp_path / "a.jsonl", *[chat(id=None)] * 20, "{torn", chat())
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    write(tmp_path / "c.json", [chat()] * 9)
    sessions = [{"id": f"s{n}"} for n in range(20)]
    s.hermes(tmp_path / "state.db", sessions, *({**s.openai_call("c", "a"), "session_id": n["id"]} for n in sessions))
    units = pickle.loads(pickle.dumps(list(find([tmp_path]))))
    assert len(units) > 16
    assert [item for unit in units for item in read_unit(unit)] == list(read([tmp_path]))


def test_usual_places(home, tmp_path, monkeypatch):
    assert usual_places() == []
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    places = [
        home / ".claude/projects",
        tmp_path / "archived_sessions",
        home / ".hermes/profiles/work/state.db",
        home / ".openclaw/agents/main/agent/openclaw-agent.sqlite",
    ]
    assert [write(place) for place in places] == usual_places()
