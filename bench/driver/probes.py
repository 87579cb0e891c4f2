"""The ways of getting samples. Equal probes are run once, however many rows read them."""

import json
import shutil
import sys
from dataclasses import dataclass
from typing import Protocol

from bench.driver.machine import Command, FailedError, Machine, SkippedError, package_version
from bench.peers.harness import Samples


class Probe(Protocol):
    def __hash__(self) -> int: ...
    def run(self, machine: Machine) -> Samples: ...


def samples_of(machine: Machine, command: Command) -> Samples:
    lines = machine.run(command)
    try:
        samples: Samples = json.loads(lines[-1])
    except (IndexError, ValueError) as error:
        raise FailedError(f"expected samples, but the output was {lines}") from error
    return samples


@dataclass(frozen=True)
class Native:
    """One of the C++ probes under probes/."""

    arguments: str
    program: str = "jitrun-bench"

    def run(self, machine: Machine) -> Samples:
        return samples_of(machine, [machine.program(self.program), *self.arguments.split()])


@dataclass(frozen=True)
class Python:
    """One of the probes under peers/, which measures `package`."""

    package: str
    module: str
    arguments: str

    def run(self, machine: Machine) -> Samples:
        if package_version(self.package) is None:
            raise SkippedError(f"{self.package} is not installed")
        module = f"bench.peers.{self.module}"
        return samples_of(machine, [sys.executable, "-m", module, *self.arguments.split()])


@dataclass(frozen=True)
class LargeLoop:
    """The ten-million loop, beside the same loop as g++ builds it for this machine."""

    target: str

    def run(self, machine: Machine) -> Samples:
        if shutil.which("g++") is None:
            raise SkippedError("g++ is not installed")
        library = machine.fresh_folder() / "openmp.so"
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
        machine.run(["g++", *flags, "bench/peers/openmp.cpp", "-o", library])
        program = machine.program("jitrun-bench")
        return samples_of(machine, [program, "large-loop", self.target, library])


@dataclass(frozen=True)
class CachedRun:
    """Whole processes whose kernel is in the disk cache, taking turns."""

    rounds: int = 5

    def run(self, machine: Machine) -> Samples:
        spawn = machine.program("jitrun-bench-spawn")
        cache = machine.fresh_folder()
        commands: dict[str, Command] = {
            "jitrun": machine.sample_command("cpu"),
            "numba": [sys.executable, "bench/peers/numba_script.py"],
        }
        for command in commands.values():
            machine.run(command, cache)

        samples: Samples = {}
        for _ in range(self.rounds):
            for name, command in commands.items():
                report, usage = map(json.loads, machine.run([spawn, *command], cache))
                if (report["cache"], report["arrays"]["a"]["sum"]) != ("disk", 20):
                    raise FailedError(f"expected a disk hit and a sum of 20 from {name}: {report}")
                for quantity, value in usage.items():
                    samples.setdefault(f"{name} {quantity}", []).append(value)
        return samples


@dataclass(frozen=True)
class BundledRun:
    """Whole processes whose kernel is in a bundle, or in the disk cache, taking turns."""

    rounds: int = 200

    def run(self, machine: Machine) -> Samples:
        cache, bundle = machine.fresh_folder(), machine.fresh_folder() / "app.jrb"
        command = machine.sample_command("cpu")
        machine.run(command, cache)
        machine.run([command[0], "bundle", command[2], "--output", bundle])

        spawn = machine.program("jitrun-bench-spawn")
        samples: Samples = {}
        for _ in range(self.rounds):
            for name, bundles in (("bundle", bundle), ("disk", "")):
                lines = machine.run(["env", f"JITRUN_BUNDLES={bundles}", spawn, *command], cache)
                report, usage = map(json.loads, lines)
                if (report["cache"], report["arrays"]["a"]["sum"]) != (name, 20):
                    raise FailedError(f"expected a sum of 20, with code from the {name}: {report}")
                samples.setdefault(name, []).append(usage["time"])
        return samples
