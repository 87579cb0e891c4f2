"""The machine being measured: what it has, and how a process is run on it."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIME_LIMIT_S = 120
TARGET_ERROR_STATUS = 4

Command = list[str | Path]


class SkippedError(Exception):
    """This machine lacks something that a row needs."""


class FailedError(Exception):
    """A process could not run, or found a wrong result."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def package_version(prefix: str) -> str | None:
    """Of the package called `prefix`, or a build of it for one CUDA, such as cupy-cuda13x."""
    for name in (prefix, f"{prefix}-cuda13x", f"{prefix}-cuda12x"):
        try:
            return metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
    return None


@dataclass(frozen=True)
class Machine:
    build: Path
    scratch: Path
    threads: int

    def program(self, name: str) -> Path:
        path = self.build / "bin" / name
        if not path.exists():
            raise SkippedError(f"{name} is not built")
        return path

    def fresh_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def environment(self, cache: Path | None = None) -> dict[str, str]:
        """Every tool's cache is empty, unless `cache` is reused."""
        cache = cache or self.fresh_folder()
        environment = dict(os.environ)
        for tool in ("JITRUN", "NUMBA", "CUPY", "POCL"):
            environment[f"{tool}_CACHE_DIR"] = str(cache / tool.lower())
        for tool in ("JITRUN", "NUMBA", "OMP", "MKL", "OPENBLAS"):
            environment[f"{tool}_NUM_THREADS"] = str(self.threads)
        # Without bytecode, each start of a peer would also pay for compiling its Python source.
        if environment.pop("PYTHONDONTWRITEBYTECODE", ""):
            environment.setdefault("PYTHONPYCACHEPREFIX", str(self.scratch / "bytecode"))
        environment["POCL_CPU_MAX_CU_COUNT"] = str(self.threads)
        return environment

    def run(self, command: Command, cache: Path | None = None) -> list[str]:
        """Returns the lines of output."""
        try:
            done = subprocess.run(
                command,
                cwd=ROOT,
                env=self.environment(cache),
                capture_output=True,
                text=True,
                errors="replace",
                timeout=TIME_LIMIT_S,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise FailedError(str(error)) from error
        if done.returncode != 0:
            silent = f"{command[0]} ended with status {done.returncode}"
            raise FailedError(done.stderr.strip() or silent, done.returncode)
        return done.stdout.splitlines()

    def sample_command(self, target: str) -> Command:
        """A whole `jitrun run` of a small kernel, which leaves a sum of 20."""
        arguments = ["samples/increment.cpp", "a=ones:10", "--target", target, "--json"]
        return [self.program("jitrun"), "run", *arguments]

    def require_gpu(self) -> None:
        # Any other failure is a bug of ours, which the rows should show and not skip.
        if isinstance(self._gpu, FailedError) and self._gpu.status == TARGET_ERROR_STATUS:
            raise SkippedError("no usable GPU")

    def describe(self) -> dict[str, str]:
        facts = {
            "cpu": f"{self._device('cpu')}, {self.threads} threads",
            "gpu": str(self._gpu),
            "system": platform.platform(),
            "g++": self._first_line(["g++", "-dumpfullversion"]),
            "python": sys.version.split()[0],
        }
        if isinstance(self._gpu, str):
            query: Command = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
            facts["driver"] = self._first_line(query)
        for package in ("numba", "numpy", "numba-cuda", "cupy", "torch"):
            facts[package] = package_version(package) or "not installed"
        return facts

    @cached_property
    def _gpu(self) -> str | FailedError:
        return self._device("cuda")

    def _device(self, target: str) -> str | FailedError:
        try:
            return str(json.loads(self.run(self.sample_command(target))[-1])["device"])
        except FailedError as error:
            return error

    def _first_line(self, command: Command) -> str:
        try:
            return self.run(command)[0]
        except (FailedError, IndexError):
            return "unknown"
