"""The manual's `sh` blocks are run, page by page, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=name)
def test_commands_run(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = ["bash", "-euc", "\n".join(blocks(page, "sh"))]
    done = subprocess.run(script, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


def test_commands_that_need_a_model_or_a_client_use_real_options(toprope):
    unknown = []
    for page in PAGES:
        for line in "\n".join(blocks(page, "console")).replace("\\\n", " ").splitlines():
            if found := re.match(r"(?:\$ )?toprope (train \w+|\w+)([^#|]*)", line):
                usage = toprope(*found[1].split(), "--help").stdout
                unknown += [(name(page), flag) for flag in re.findall(r" (--[a-z-]+)", found[2]) if flag not in usage]
    assert unknown == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
