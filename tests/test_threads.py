import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import hdp
from hdp.tasks.heart import HEART_DATA

SCRIPT = """
import numpy
from hdp.cli import main
main(["models", "--task", "parkinsons"], standalone_mode=False)
import threadpoolctl, torch
pools = threadpoolctl.threadpool_info()
print(max(torch.get_num_threads(), *(pool["num_threads"] for pool in pools)))
"""


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core gives one thread anyway")
@pytest.mark.parametrize(("setting", "threads"), [({}, "1"), ({"OMP_NUM_THREADS": "2"}, "2")])
def test_a_command_gives_libraries_one_thread_unless_told_otherwise(setting, threads):
    clean = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
    printed = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], env=clean | setting, text=True
    )
    assert printed.split()[-1] == threads


def test_scoring_from_several_threads_leaves_the_callers_blas_as_it_was():
    model, patients = hdp.load("heart", "logistic"), HEART_DATA.table
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda rows: model.risk(patients.head(rows)), range(1, 900, 9)))
        assert {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"} == {2}
