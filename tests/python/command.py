"""Runs the jitrun command as a user does, in a folder that holds a kernel."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import jitrun

PROGRAM = Path(jitrun.__file__).absolute().parents[2] / "bin" / "jitrun"
if not PROGRAM.exists():  # The module was built alone.
    PROGRAM = Path(__file__).resolve().parents[2] / "build" / "bin" / "jitrun"

# With a GPU or without, these tests see the same targets. Those of cuda are in C++.
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@dataclass
class Project:
    """A folder with `source` in k.cpp. Each `line` is what follows `jitrun`, or `run k.cpp`."""

    folder: Path
    source: str = ""

    def __post_init__(self):
        (self.folder / "k.cpp").write_text(self.source)

    def __truediv__(self, name):
        return self.folder / name

    def files(self):
        return sorted(path.name for path in self.folder.iterdir() if path.name != "k.cpp")

    def start(self, line, env=None, **settings):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [PROGRAM, *shlex.split(line)],
            cwd=self.folder,
            env=os.environ | NO_GPU | (env or {}),
            text=True,
            **pipes | settings,
        )

    def jitrun(self, line, status=0, stdin="", **settings):
        """Its standard output and standard error, once it has exited with `status`."""
        with self.start(line, **settings) as process:
            try:
                out, err = process.communicate(stdin, timeout=300)
            finally:
                process.kill()
        assert process.returncode == status, f"{line}\n{out}{err}"
        return out, err

    def json(self, line, **settings):
        return json.loads(self.jitrun(f"{line} --json", **settings)[0])

    def run(self, line):
        return self.json(f"run k.cpp {line}")

    def array(self, line, name):
        """One array of a run, as the JSON report gives it."""
        found = self.run(line)["arrays"][name]
        values = np.array(found["values"], dtype=object)
        if found["dtype"].startswith("complex"):
            values = np.array([complex(*map(float, pair)) for pair in values])
        return values.astype(found["dtype"]).reshape(found["shape"])

    def refusal(self, line, status=2, **settings):
        """The complaint of a run that fails, and prints no result."""
        out, err = self.jitrun(f"run k.cpp {line}", status, **settings)
        assert out == ""
        return err


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
