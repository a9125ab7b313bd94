import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.building import files_with, folder_with
from toprope.core.errors import HarnessError
from toprope.harness.changes import by_id
from toprope.harness.edits import Edit, edited
from toprope.harness.parsing import FIRST_SEED, parse
from toprope.harness.presets import preset_files
from toprope.harness.records import Environments, Record
from toprope.harness.writing import rewrite

POLICY = """\
# Ours.
Unknown_Tools:   ask     # for now
paths: { only: [ ., "/tmp" ] }

policies:
-   id: odd
    reason: >
        Folded over
        two lines. é€😀
    when: { amount: { above: 5.0 },
            tool: "pay" }   # spaced
    unless:
    - { host: a.test }      # first
    - arg.x:  1
    action:   "ask"   # quoted
    judge: true

-   {id: flat, reason: r,   tools: [ a ], action: warn}
"""


def changed_lines(before, after):
    return [line for line in difflib.ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-"]


def edit(operation, scope="odd", **content):
    return Edit(artifact="tool_policy", operation=operation, scope=scope, **content)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (edit("exempt", condition={"host": "b.test"}), ["+     - {host: b.test}"]),
        (edit("unexempt", condition={"arg.x": 1}), ["-     - arg.x:  1"]),
        (
            edit("tighten", action="block"),
            ['-     action:   "ask"   # quoted', "+     action: block   # quoted", "-     judge: true"],
        ),
        (
            edit("narrow", condition={"effect": "pay"}),
            ['-             tool: "pay" }   # spaced', '+             tool: "pay", effect: pay }   # spaced'],
        ),
        (
            edit("reword", text="Short."),
            ["-     reason: >", "+     reason: Short.", "-         Folded over", "-         two lines. é€😀"],
        ),
        (edit("classify", "look", effects=("read",)), ["+ tools:", "+   look: [read]"]),
        (edit("remove", "flat"), ["- ", "- -   {id: flat, reason: r,   tools: [ a ], action: warn}"]),
    ],
)
def test_an_edit_touches_only_its_own_lines(change, expected):
    files = files_with(tool_policy=POLICY)
    wanted = edited(parse(files), [change])
    written = rewrite(files, wanted)
    assert parse(written) == wanted
    assert sorted(changed_lines(POLICY, written["tool_policy.yaml"])) == sorted(expected)


@pytest.mark.parametrize(
    "change",
    [edit("tighten", action="warn"), edit("tighten", "flat"), edit("unexempt", condition={"a": 1}), edit("reword")],
)
def test_an_edit_that_would_do_something_else_is_refused(change):
    with pytest.raises(HarnessError, match="cannot"):
        edited(parse(files_with(tool_policy=POLICY)), [change])


def test_line_ends_and_the_byte_order_mark_stay(tmp_path):
    folder, saved = folder_with(tmp_path), ("\ufeff" + POLICY.replace("\n", "\r\n")).encode()
    (tmp_path / "tool_policy.yaml").write_bytes(saved)
    folder.save(edited(folder.load(), [edit("unexempt", condition={"arg.x": 1})]), "learn", base=folder.load())
    assert (tmp_path / "tool_policy.yaml").read_bytes() == saved.replace(b"    - arg.x:  1\r\n", b"")


ANCHORED = """\
policies:
  - {id: a, reason: r, when: &big {amount: {above: 5}}, action: ask}  # one
  - &whole
    id: b  # two
    reason: r
    when: *big
    action: warn
  - <<: *whole
    id: c
"""
STARTS = [
    files_with(tool_policy=POLICY),
    files_with(tool_policy=ANCHORED),
    files_with("- {id: a, reason: r, when: [{tool: x}], unless: {host: h}, action: ask}  # one"),
    files_with("[]", tool_policy="{policies: [{id: a, reason: r, tools: x, action: ask}]}"),
    files_with("# one\n---\n", tool_policy="# two"),
    preset_files("own"),
]
CONDITIONS = st.sampled_from(
    [{"tool": "a: b"}, {"amount": {"above": 1}}, {"any": [{"host": ["x", "y"]}, {"times": 2}]}]
)
OPERATIONS = ["add", "remove", "exempt", "narrow", "widen", "unexempt", "tighten", "reword", "settings"]


def changed(harness, operation, number, condition):
    if operation == "settings":
        settings = {"trusted": ("kb",) * (number % 2), "environments": Environments(production=("p*",) * (number % 3))}
        return replace(harness, tool_policy=replace(harness.tool_policy, **settings))
    if operation == "add" or not harness.records:
        record = Record(id=f"n{number}", reason="Yes: #1.", when=condition, action="consult")
        return edited(harness, [Edit(artifact=["rules", "tool_policy"][number % 2], operation="add", record=record)])
    record = harness.records[number % len(harness.records)]
    content = {"condition": record.unless[0] if operation == "unexempt" and record.unless else condition}
    change = Edit(artifact=harness.artifact_of(record.id), operation=operation, scope=record.id, **content)
    return edited(harness, [replace(change, action="block", text="New\nreason.")])


def in_force(harness):
    return {name: record for name, record in by_id(harness).items() if record.status == "active"}


@given(
    st.sampled_from(STARTS), st.lists(st.tuples(st.sampled_from(OPERATIONS), st.integers(0, 5), CONDITIONS), max_size=5)
)
def test_any_edits_read_back_in_any_layout(files, steps):
    for step in steps:
        try:
            wanted = changed(parse(files), *step)
        except HarnessError:
            continue
        files = rewrite(files, wanted)
        assert in_force(parse(files)) == in_force(wanted)
        assert parse(files).tool_policy.environments == wanted.tool_policy.environments
        assert parse(files).tool_policy.trusted == wanted.tool_policy.trusted


def test_changes_can_be_written_by_hand():
    changes = "changes:\n- {id: planted-text, Status: OFF}\n- {id: remote-shell, priority: 3, also-unless: {host: a}}"
    records = by_id(parse(preset_files("own") | {"rules.yaml": changes}))
    assert records["planted-text"].status == "off"
    assert (records["remote-shell"].priority, records["remote-shell"].unless[-1]) == (3, {"host": "a"})
    with pytest.raises(HarnessError, match=r"rules.yaml:2: .*only a harness that extends the seed"):
        parse(preset_files(FIRST_SEED) | {"rules.yaml": changes})
    with pytest.raises(HarnessError, match=r"rules.yaml:3: .*Did you mean `priority`"):
        parse(preset_files("own") | {"rules.yaml": changes.replace("priority", "prority")})
