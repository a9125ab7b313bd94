import pytest

from tests.building import folder_with, harness_with
from toprope.core.errors import HarnessError
from toprope.runtime.loading import load_checked

CLEAN = (
    "rules:\n  - id: big\n    reason: Too much.\n    tools: [pay]\n    when: {amount: {above: 5}}\n    action: block\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param("\ufeff" + CLEAN, id="bom"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="crlf"),
        pytest.param(CLEAN.replace("\n", "  \n\n"), id="blank-lines"),
        pytest.param(CLEAN.replace("action: block", "Action: BLOCK").replace("rules", "Rules"), id="letter-case"),
        pytest.param(CLEAN.replace("[pay]", "pay"), id="one-item-for-a-list"),
        pytest.param(CLEAN.removeprefix("rules:\n"), id="bare-list"),
        pytest.param(CLEAN + "    unless:\n", id="empty-field"),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    folder = folder_with(tmp_path)
    (tmp_path / "rules.yaml").write_bytes(saved.encode())
    assert load_checked(folder) == harness_with(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("action", "acton"), r"rules.yaml:2: record 'big': `acton` .* Did you mean `action`"),
        (CLEAN.replace("block", "deny"), r"rules.yaml:2: record 'big': `action` cannot be `deny`. Use one of"),
        (CLEAN.replace("amount", "amont"), r"rules.yaml:2: record 'big': `amont` .* Did you mean `amount`"),
        (CLEAN.replace("    reason: Too much.\n", ""), "record 'big': `reason` is missing"),
        (CLEAN.replace("block", "sanitize"), "record 'big': a call cannot be sanitized"),
        (CLEAN + "    priority: high\n", "record 'big': Expected `int`.*`priority`"),
        (CLEAN + "    action: ask\n", r"rules.yaml:7: .*Give each key once"),
        (CLEAN + CLEAN.removeprefix("rules:\n"), r"rules.yaml:7: record 'big': another record has this id"),
        (CLEAN.replace("    tools", "\ttools"), r"rules.yaml:4: .*spaces, not tabs"),
        ("- {id: a, reason: r, action: block}", "no trigger"),
        ("rule: []", "`rule` does not belong here"),
        ("a: " + "[" * 50 + "]" * 50, "limit of 40 levels"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "500,000 values"),
        ("a: &a [*a]", "500,000 values"),
    ],
)
def test_a_mistake_names_the_file_the_record_and_the_fix(tmp_path, text, message):
    folder = folder_with(tmp_path)
    (tmp_path / "rules.yaml").write_text(text)
    with pytest.raises(HarnessError, match=message):
        load_checked(folder)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("rules.yaml", CLEAN.encode("utf-16"), "Save the file as UTF-8"), ("harness.yaml", b"format: 2", "Upgrade")],
)
def test_files_that_cannot_be_read_say_why(tmp_path, name, content, message):
    folder = folder_with(tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(HarnessError, match=message):
        folder.load()


def test_a_missing_file_is_not_an_empty_one(tmp_path):
    folder = folder_with(tmp_path)
    (tmp_path / "tool_policy.yaml").unlink()
    with pytest.raises(HarnessError, match=r"tool_policy\.yaml is missing"):
        folder.load()
