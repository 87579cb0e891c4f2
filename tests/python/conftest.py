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

NO_GPU = "no GPU"


def pytest_addoption(parser):
    parser.addoption("--report-skips", action="store_true", help="exit with 77 after a skip")


def pytest_sessionfinish(session):
    """Tells CTest what could not run, as tests/CMakeLists.txt describes."""
    if not session.config.getoption("--report-skips"):
        return
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    skips = len(outcomes.get("skipped", []))
    if report := os.environ.get("JITRUN_TEST_CUDA_REPORT"):
        count = sum(NO_GPU in skip.longrepr[2] for skip in outcomes.get("skipped", []))
        Path(report).write_text(f"{count} cuda runs skipped: there is no GPU\n" if count else "")
        if "passed" in outcomes:
            skips -= count
    if skips and session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        session.exitstatus = 77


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
    pytest.skip(NO_GPU)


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
