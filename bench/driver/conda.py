"""Gets the peers that conda-forge has and PyPI lacks."""

import shutil
import subprocess
import sys
from pathlib import Path

from bench.driver.machine import Machine, SkippedError


def conda_program(machine: Machine, program: str, packages: list[str]) -> Path:
    """`program`, in an environment under the build folder that is made on first use."""
    prefix = machine.build / f"bench-{packages[0].partition('=')[0]}"
    path = prefix / "bin" / program
    if path.exists():
        return path
    wanted = " and ".join(packages)
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool is None:
        raise SkippedError(f"getting {wanted} from conda-forge needs micromamba, mamba or conda")
    print(f"Installing {wanted} into {prefix}", file=sys.stderr)
    command = [tool, "create", "--yes", "--prefix", str(prefix), "--override-channels"]
    command += ["--channel", "conda-forge", *packages]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SkippedError(f"{tool} could not install {wanted}: {done.stderr.strip()}")
    return path
