"""The manual is checked against the product. Its `sh` blocks are run, page by page, in an empty folder."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from toprope.cli.main import COMMANDS
from toprope.hooks.agents import PROGRAMS

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = r"(?ms)^```{}\n(.*?)^```"


def blocks(page, language):
    return re.findall(FENCED.format(language), page.read_text())


def prose(page):
    return re.sub(FENCED.format(r"\w*"), "", page.read_text())


def links(page):
    """The file and the heading that each local link leads to."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, heading) for file, heading in found]


def headings(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def quoted_commands(page):
    lines = "\n".join(blocks(page, "console")).replace("\\\n", " ").splitlines()
    spans = re.findall(r"`([^`]+)`", prose(page).replace("\n", " "))
    matches = (re.match(r"(?:\$ )?toprope (train [a-z]+|[a-z]+)([^#|]*)", text) for text in (*lines, *spans))
    return [(found[1], re.findall(r" (--[a-z-]+)", found[2])) for found in matches if found]


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=name)
def test_commands_run(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = ["bash", "-euc", "\n".join(blocks(page, "sh"))]
    done = subprocess.run(script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


@pytest.mark.parametrize("page", [page for page in PAGES if quoted_commands(page)], ids=name)
def test_quoted_commands_and_their_options_exist(page, toprope):
    for command, flags in quoted_commands(page):
        usage = toprope(*command.split(), "--help")
        assert usage.exit_code == 0, command
        assert set(flags) <= set(re.findall(r"--[a-z-]+", usage.stdout)), command


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "yaml")], ids=name)
def test_pieces_of_a_harness_are_sound(page, toprope, home):
    folder = home / ".toprope" / "harness"
    toprope("rule", "use pnpm, not npm", "--yes")
    for text in blocks(page, "yaml"):
        if text.startswith("when:"):
            text = "rules:\n- id: quoted\n  reason: Quoted.\n  action: warn\n" + textwrap.indent(text, "  ")
        (folder / ("rules.yaml" if text.startswith("rules:") else "tool_policy.yaml")).write_text(text)
        checked = toprope("check")
        assert checked.exit_code == 0, checked.output


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [heading for file, heading in links(page) if heading and heading not in headings(file)] == []


def test_the_readme_lists_every_page():
    assert set((ROOT / "docs").glob("*.md")) <= {file for file, _ in links(README)}


def test_the_manual_shows_every_command():
    shown = set(re.findall(r"toprope ([a-z]+)", "\n".join(page.read_text() for page in PAGES)))
    assert {command for section in COMMANDS.values() for command in section} - shown == set()


def test_the_architecture_page_names_real_files_and_every_package():
    source, named = ROOT / "src" / "toprope", set(re.findall(r"`([^` ]+)`", prose(ROOT / "docs" / "architecture.md")))
    paths = [path for path in named if "/" in path and not path.startswith(("src/", "tests/", "benchmarks/"))]
    assert [path for path in paths if not any(source.glob(path))] == []
    assert {file.parent.name for file in source.glob("*/__init__.py")} <= named


def test_every_agent_has_a_whole_row_in_the_table_of_what_it_can_enforce():
    section = prose(ROOT / "docs" / "coding-agents.md").split("## What each client can enforce")[1]
    rows = [line.strip("|").split("|") for line in section.split("###")[0].splitlines() if line.startswith("| ")][1:]
    assert {row[0].lower().removesuffix("cli ").strip().replace(" ", "-") for row in rows} == set(PROGRAMS)
    assert all(cell.strip() for row in rows for cell in row)
