"""The jitrun command, which the wheel holds as a program beside the library."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    program = Path(__file__).parent / "bin" / "jitrun"
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # The program looks for NVIDIA's wheels on PYTHONPATH, so it finds those that Python would.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        os.execve(program, ["jitrun", *sys.argv[1:]], environment)
    except OSError as error:
        sys.exit(f"jitrun: cannot run {program}: {error.strerror}. Install the wheel again.")


if __name__ == "__main__":
    main()
