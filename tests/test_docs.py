import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="the guide's commands are for a Unix shell")
def test_the_researchers_guide_runs_as_it_is_written(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "researcher.md").read_text(encoding="utf-8"), re.DOTALL)
    script = f'cuedid() {{ "{sys.executable}" -m cuedid_game "$@"; }}\n' + "".join(blocks)
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "report" / "report.html").exists()
    assert (tmp_path / "tables" / "poses.csv").exists()
