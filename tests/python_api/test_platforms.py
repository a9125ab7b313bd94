import json

import pytest

from tests.logs.samples import of, problems, runs, typed, write
from tests.python_api.shop import LOOK, ROOT, python, refund_of, scripted
from toprope.core.events import Observation, ToolCall, ToolSpec


@pytest.fixture(scope="module", params=["langfuse", "langsmith"])
def exports(request, tmp_path_factory):
    pytest.importorskip(request.param)
    folder = tmp_path_factory.mktemp(request.param)
    with scripted([LOOK], [refund_of(60), refund_of(60)], "Done.") as server:
        python(ROOT / "tests/python_api/platform_traced.py", request.param, folder, url=server.url)
    return request.param, folder


@pytest.mark.parametrize("client", ["chat", "responses", "langchain"])
def test_what_the_sdk_writes_is_one_run_with_each_call_once(exports, client, toprope, harness):
    platform, folder = exports
    [run] = runs(folder / f"{client}.jsonl")
    assert (run.format, run.problems, typed(run)) == (platform, (), ["Refund it."])
    assert [(call.tool, call.arguments) for call in of(ToolCall, run)] == [LOOK, refund_of(60), refund_of(60)]
    assert [result.text for result in of(Observation, run)] == ["Fine."] * 3
    assert "refund" in [spec.name for spec in of(ToolSpec, run)]
    assert run.events[-1].final
    report = json.loads(toprope("audit", folder / f"{client}.jsonl", "--harness", harness, "--json").stdout)
    assert [finding["rule"] for finding in report["findings"]] == ["large"]


def test_a_page_of_the_api_reads_like_its_lines(exports, tmp_path):
    platform, folder = exports
    entries = [json.loads(line) for line in (folder / "chat.jsonl").read_text().splitlines()]
    page = tmp_path / "page.json"
    page.write_text(json.dumps({"data" if platform == "langfuse" else "runs": entries[::-1]}, indent=2))
    assert runs(page)[0].events == runs(folder / "chat.jsonl")[0].events


def test_an_export_without_content_is_never_safe(exports, tmp_path):
    entries = [json.loads(line) for line in (exports[1] / "chat.jsonl").read_text().splitlines()]
    bare = [
        {key: value for key, value in entry.items() if not key.startswith(("input", "output"))} for entry in entries
    ]
    [problem] = problems(write(tmp_path / "bare.jsonl", *bare))
    assert "no content" in problem.message


def test_blob_storage_rows_and_values_passed_by_position(tmp_path):
    def row(second, kind, given, returned):
        head = {"id": f"o{second}", "trace_id": "t", "start_time": f"2026-01-01 00:00:0{second}.000000", "type": kind}
        return head | {"name": "refund", "input": json.dumps(given), "output": json.dumps(returned)}

    said = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "refund", "input": {"amount": 9}}]}
    asked = row(1, "GENERATION", [{"role": "user", "content": "Refund it."}], said)
    [run] = runs(write(tmp_path / "rows.jsonl", asked, row(2, "TOOL", {"args": [9], "kwargs": {}}, {"paid": 9})))
    assert ([call.arguments for call in of(ToolCall, run)], run.problems) == ([{"amount": 9}], ())
    assert of(Observation, run)[0].call_id == "a"
