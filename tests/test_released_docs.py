"""What the manual of version 0.1.0 told users to type still works."""

import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from hdp.cli import main
from hdp.tasks.heart import HEART

RELEASED = Path(__file__).parent / "released_docs"


@pytest.mark.parametrize("example", sorted(RELEASED.glob("*.txt")), ids=lambda path: path.stem)
def test_a_python_example_runs_and_needs_no_streamlit(example, tmp_path):
    pd.DataFrame(HEART.examples.values()).to_csv(tmp_path / "clinic.csv", index=False)
    code = f"import hdp, sys\n{example.read_text()}\nassert 'streamlit' not in sys.modules"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("line", (RELEASED / "options").read_text().splitlines())
def test_a_command_keeps_its_options(line):
    name, *options = shlex.split(line)
    assert set(options) <= {flag for param in main.commands[name].params for flag in param.opts}
