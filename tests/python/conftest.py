"""Fixtures for the Python tests. Run them with: PYTHONPATH=build/python pytest"""

import os
import subprocess
import sys
import textwrap
import zlib
from pathlib import Path

import pytest

import jitrun
from random_arrays import RandomArrays


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """A fresh cache, and the same module in child processes, whatever their working folder."""
    paths = [str(Path(jitrun.__file__).absolute().parents[1]), os.environ.get("PYTHONPATH", "")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    os.environ["JITRUN_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


def _need_gpu():
    if jitrun.available("cuda"):
        return
    if os.environ.get("JITRUN_REQUIRE_GPU") == "1":
        pytest.fail("this needs a GPU")
    pytest.skip("no GPU")


@pytest.fixture
def gpu():
    """Skips the test without a GPU, or with JITRUN_REQUIRE_GPU=1 fails it."""
    _need_gpu()


@pytest.fixture(params=["cpu", "parallel", "cuda"])
def target(request):
    """Runs the test once for each target."""
    if request.param == "cuda":
        _need_gpu()
    return request.param


@pytest.fixture
def arrays(request, target):
    """Random arrays. The seed comes from the test's name, so each target meets other cases."""
    return RandomArrays(zlib.crc32(request.node.name.encode()), target)


@pytest.fixture
def run_script():
    """Runs Python source in a new process, which must end well and say nothing of errors."""

    def run(source):
        command = [sys.executable, "-c", textwrap.dedent(source)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
