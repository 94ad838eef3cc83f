"""Types a session into a program with pexpect, some times over; prints the milliseconds taken."""

import sys
import time
from pathlib import Path

import pexpect


def play(program: str, lines: list[str], delays: bool) -> None:
    child = pexpect.spawn(program)
    if not delays:
        child.delaybeforesend = None
        child.delayafterread = None
        child.ptyproc.delayafterclose = 0  # type: ignore[attr-defined]
    for line in lines:
        child.expect_exact("> ")
        child.sendline(line)
    child.expect(pexpect.EOF)
    child.wait()
    child.close()


def main() -> None:
    program, session, times, mode = sys.argv[1:]
    lines = Path(session).read_text().splitlines()
    started = time.perf_counter()
    for _ in range(int(times)):
        play(program, lines, delays=mode == "default")
    print((time.perf_counter() - started) * 1000)


if __name__ == "__main__":
    main()
