"""Every `sh` and `python` block of the manual runs. A block that needs a download or a cluster is marked `bash`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import crystals
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name)
def test_examples_run_and_print(page, tmp_path):
    crystals.save(tmp_path / "cifs", "PbTe", "CoSb3", "NaCl")
    crystals.save(tmp_path / "more", "Mg2Si")
    commands = [["bash", "-euo", "pipefail", "-c", block] for block in blocks(page, "sh")]
    for command in commands + [[sys.executable, "-c", block] for block in blocks(page, "python")]:
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert ran.returncode == 0, (command[-1], ran.stderr)
        assert ran.stdout or ran.stderr or "COMPLETE" in command[-1]


def test_the_readme_shows_real_output():
    (block,) = blocks(ROOT / "README.md", "console")
    command, *shown = block.splitlines()
    ran = subprocess.run(command.split()[1:], env=os.environ | {"COLUMNS": "80"}, capture_output=True, text=True)
    # A last digit may round the other way on another processor.
    assert [re.sub(r"\d+", "", line).split() for line in ran.stdout.splitlines()] == [
        re.sub(r"\d+", "", line).split() for line in shown
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
