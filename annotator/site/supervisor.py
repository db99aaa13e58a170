"""What `serve` becomes once it is set up: it keeps the web server and the worker running."""

import ctypes
import json
import logging
import signal
import subprocess
import sys
import threading
from contextlib import suppress

logger = logging.getLogger(__name__)
_PR_SET_PDEATHSIG = 1


def _end_with_parent() -> None:
    """Without this, a killed `serve` would leave a web server behind, on the port that the next one needs."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def supervise(commands: list[list[str]], shared_fd: int) -> None:
    """Keep the commands running until we are told to stop, then stop them and all that they started."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())

    def start(command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, pass_fds=[shared_fd], stdin=subprocess.DEVNULL, preexec_fn=_end_with_parent)

    children = [start(command) for command in commands]
    while not stopping.wait(1):
        for index, child in enumerate(children):
            if child.poll() is not None and not stopping.is_set():
                logger.error("Process %s ended with status %s; starting it again", child.pid, child.returncode)
                children[index] = start(commands[index])
    for child in children:
        child.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(10)
        child.kill()


if __name__ == "__main__":
    supervise(json.loads(sys.argv[1]), int(sys.argv[2]))
