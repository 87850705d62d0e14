"""The programs in the manual."""

import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

PAGES = ["README.md", "docs/guides/python.md", "bindings/python/README.md"]
PROGRAMS = [
    program for page in PAGES for program in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
]


@pytest.mark.parametrize("program", PROGRAMS, ids=range(len(PROGRAMS)))
def test_program_runs(program, shared, tmp_path):
    shutil.copy(shared / "data/heightmaps/big_butte.tif", tmp_path / "survey.tif")
    (tmp_path / "program.py").write_text(program)
    subprocess.run([sys.executable, "program.py"], cwd=tmp_path, check=True, timeout=300)
