"""The command as people meet it: help, slips, standard input, a terminal, and Ctrl-C."""

import contextlib
import os
import pty
import re
import signal
import time

import pytest

import jitrun
from command import Project

COMMANDS = ["run", "check", "bench", "inspect", "bundle", "doctor", "options", "cache"]
ESCAPE = "\33["


@pytest.fixture
def project(tmp_path):
    source = """void scale(ndarray<double> values, double factor) {
        for (auto i : prange(values.size())) values[i] *= factor; }"""
    return Project(tmp_path, source)


def test_version(project):
    assert project.jitrun("--version") == (f"jitrun {jitrun.__version__}\n", "")


def test_a_python_file_is_sent_to_python(project):
    (project / "k.py").write_text("def f(a):\n    a += 1\n")
    assert "Run it with python" in project.jitrun("run k.py a=ones:3", status=2)[1]


def test_help_lists_the_commands(project):
    out, _ = project.jitrun("--help")
    assert re.findall(r"(?m)^  (\w+)  ", out) == COMMANDS
    assert project.jitrun("help")[0] == out
    assert "jitrun help COMMAND" in project.jitrun("", 2)[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_examples_whose_flags_exist(project, command):
    out, _ = project.jitrun(f"{command} --help")
    assert project.jitrun(f"help {command}")[0] == out
    examples = re.findall(r"jitrun (\w+)(.*)", out.partition("Example")[2])
    assert examples
    for name, words in examples:
        described = project.jitrun(f"help {name}")[0].partition("Example")[0]
        assert [
            flag
            for flag in re.findall(r" (--?[a-zA-Z][\w-]*)", words)
            if f"  {flag} " not in described
        ] == []


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("bnech k.cpp", "Did you mean 'bench'?"),
        ("help inspcet", "Did you mean 'inspect'?"),
        ("k.cpp values=1", "'jitrun run k.cpp'"),
        ("run", "FILE is required"),
        ("run k.cpp --traget cpu", "Did you mean '--target'?"),
        ("run k.cpp --target gpu", 'Did you mean target="cuda"?'),
        ("run k.cpp --target ''", "after '--target' is empty"),
        ("run k.cpp --entry scael", "Did you mean 'scale'?"),
        ("run k.cpp values=1 facter=2", "Did you mean 'factor'?"),
        ("run k.cpp Values=1 factor=2", "Did you mean 'values'?"),
        ("run k.cpp values=1 --factor=2", "NAME=VALUE with no dashes"),
        ("run k.cpp values=1 factor=2 target=cuda", "write -o target=cuda"),
        ("run k.cpp values=1 2", "not of the form NAME=VALUE"),
        ("run k.cpp values= factor=2", "the value is missing"),
        ("run k.cpp values=rnad:5 factor=2", "Did you mean 'rand'?"),
        ("run k.cpp values=rand:5:flaot64 factor=2", "Did you mean 'float64'?"),
        ("run k.cpp values=1 factor=2 --save value=a.npy", "Did you mean 'values'?"),
        ("bench k.cpp --target cpu,paralel", "Did you mean 'parallel'?"),
        ("inspect k.cpp --show loop", "Did you mean 'loops'?"),
        ("cache lst", "Did you mean 'list'?"),
    ],
)
def test_a_slip_gets_advice(project, line, advice):
    out, err = project.jitrun(line, 2)
    assert out == ""
    assert advice in err


def test_the_source_may_be_standard_input(project):
    (project / "two.h").write_text("#define TWO 2")
    source = '\ufeff#include "two.h"\r\nint twice(int n) { return TWO * n; }'
    assert project.json("run - n=21", stdin=source)["return"] == 42
    # It can be read only once, but each row compiles it.
    rows = project.json("bench - n=21 --repeat 1 --expect return=42", stdin=source)["results"]
    assert [row.get("agrees") for row in rows] == [True, True, None]
    assert ":2:3: error" in project.jitrun("check -", 3, stdin="void f() {\n  bad; }")[1]


# A terminal


def on_terminal(project, line, streams=("stdout", "stderr"), **env):
    """What a terminal is sent, where `streams` lead to it."""
    ours, theirs = pty.openpty()
    env = {"TERM": "xterm", "NO_COLOR": ""} | env
    shown = b""
    with project.start(line, env, **dict.fromkeys(streams, theirs)):
        os.close(theirs)
        with contextlib.suppress(OSError):  # That is how a terminal tells of its other end closing.
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
    os.close(ours)
    return shown.decode()


RUN = "run k.cpp values=1 factor=2"
BENCH = "bench k.cpp values=1 factor=2 --target cpu,parallel --repeat 2"


def test_colour_is_for_a_terminal_only(project):
    assert f"{ESCAPE}32mcpu{ESCAPE}0m" in on_terminal(project, RUN)
    assert f"{ESCAPE}31mjitrun:{ESCAPE}0m" in on_terminal(project, "rnu")
    assert f"{ESCAPE}31merror:{ESCAPE}0m" in on_terminal(project, f"{RUN} -D i=1")
    assert ESCAPE not in on_terminal(project, RUN, NO_COLOR="1")
    assert ESCAPE not in on_terminal(project, BENCH, TERM="dumb")
    assert ESCAPE not in on_terminal(project, f"{RUN} --json")
    for line, status in [(RUN, 0), (BENCH, 0), ("rnu", 2), ("options", 0)]:
        assert ESCAPE not in "".join(project.jitrun(line, status, env={"TERM": "xterm"}))


def test_bench_draws_a_progress_bar_on_a_terminal_and_erases_it(project):
    shown = on_terminal(project, BENCH, ["stderr"])
    assert re.search(r"\r\[ {24}\] +0% cpu.*\r\[#{12} {12}\] +50% parallel", shown)
    assert shown.endswith(f"\r{ESCAPE}K")
    assert "\n" not in shown
    assert project.jitrun(BENCH)[1] == ""


# Ctrl-C


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    source = """
        void spin() { for (volatile bool on = true; on;) {} }
        [[jit]] void serial(ndarray<int> a) { printf("started\\n"); spin(); }
        [[jit]] void loop(ndarray<int> a) {
          for (auto i : prange(100)) { if (i == 0) printf("started\\n"); spin(); }
        }"""
    return Project(tmp_path_factory.mktemp("endless"), source)


@pytest.mark.parametrize("flags", ["--entry serial", "--entry loop --target parallel"])
def test_ctrl_c_stops_a_kernel_and_saves_nothing(endless, flags):
    with endless.start(f"run k.cpp a=1 --save a=a.npy {flags}") as process:
        try:
            assert process.stdout.readline() == "started\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60) == ("", "jitrun: interrupted\n")
        finally:
            process.kill()
    assert process.returncode == 130
    assert endless.files() == []


def test_ctrl_c_stops_bench_and_the_process_that_it_measures_in(endless):
    line = "bench k.cpp a=1 --entry serial --target parallel"
    with endless.start(line) as process:
        try:
            assert "warning: the function has no parallel loop" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            # The pipes close only once the child has gone too.
            assert "jitrun: interrupted" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130


def test_ctrl_c_while_saving_leaves_the_old_file_alone(project):
    (project / "a.csv").write_text("old")
    with project.start("run k.cpp values=rand:1e7 factor=2 --save values=a.csv") as process:
        while process.poll() is None and not any(map(has_contents, project.folder.glob(".*"))):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    assert project.files() == ["a.csv"]
    assert (project / "a.csv").read_text() == "old"


def has_contents(path):
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False
