"""Does what press.py does with this project's own library, and reads the screen if asked to."""

import sys
import time

from session_runner import Terminal

presses, reads, there, text_there, back, text_back, *command = sys.argv[1:]
with Terminal(command) as terminal:
    started = time.perf_counter()
    for _ in range(int(presses) // 2):
        for key, text in [(there, text_there), (back, text_back)]:
            terminal.press(f"<{key}>")
            assert reads != "read" or text in terminal.screen
    print((time.perf_counter() - started) * 1000)
    assert text_back in terminal.screen
