"""A probe's process that stays for many rows, since PyTorch takes seconds to start."""

import json
import select
import subprocess
from contextlib import suppress

from bench.driver.machine import ROOT, FailedError, Machine
from bench.driver.python_module import WithModule
from bench.peers.harness import Samples

TIME_LIMIT_S = 30


class Worker:
    """Talks to `harness.serve`. After a crash or a hang, the next request gets a new process."""

    def __init__(self, probe: WithModule) -> None:
        self._probe = probe
        self._process: subprocess.Popen[str] | None = None  # It ends when its input is closed.

    def ask(self, machine: Machine, *arguments: object) -> Samples:
        log = machine.scratch / f"{self._probe.module} {self._probe.arguments}.log"
        with log.open("a") as errors:
            errors.truncate(0)
            process = self._process = self._process or subprocess.Popen(
                self._probe.command(machine),
                cwd=ROOT,
                env=machine.environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(arguments), file=process.stdin, flush=True)
        if not select.select([process.stdout], [], [], TIME_LIMIT_S)[0]:
            reason = f"there was no answer in {TIME_LIMIT_S} s"
        elif line := process.stdout.readline():
            reply: Samples | str = json.loads(line)
            if isinstance(reply, str):
                raise FailedError(reply)
            return reply
        else:
            reason = f"the process ended with status {process.wait()}"
        process.kill()
        process.communicate()
        self._process = None
        raise FailedError(f"{log.read_text(errors='replace')}{reason}")
