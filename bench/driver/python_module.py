"""Probes that import our Python module, and time it beside a peer."""

import sys
import sysconfig
from dataclasses import dataclass

from bench.driver.machine import Command, Machine, SkippedError, package_version
from bench.driver.probes import samples_of
from bench.peers.harness import Samples


@dataclass(frozen=True)
class WithModule:
    """One of the probes under peers/, which needs the `packages` too."""

    packages: str
    module: str
    arguments: str

    def command(self, machine: Machine) -> Command:
        folder = machine.build / "python"
        if not (folder / "jitrun" / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}").exists():
            raise SkippedError("the Python module is not built: scripts/build --python")
        for package in self.packages.split():
            if package_version(package) is None:
                raise SkippedError(f"{package} is not installed")
        python: Command = ["env", f"PYTHONPATH={folder.resolve()}", sys.executable]
        return [*python, "-m", f"bench.peers.{self.module}", *self.arguments.split()]

    def run(self, machine: Machine) -> Samples:
        return samples_of(machine, self.command(machine))
