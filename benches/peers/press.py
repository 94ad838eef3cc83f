"""Presses two keys in turn with tui-test, waiting for a text or an idle screen; prints the milliseconds."""

import asyncio
import sys
import time

from tui_test import TuiTest


async def main() -> None:
    presses, wait, there, text_there, back, text_back, *command = sys.argv[1:]
    async with TuiTest.ephemeral() as terminal:
        await terminal.run(*command, cols=80, rows=24)
        await terminal.get_by_text(text_back).expect()
        started = time.perf_counter()
        for _ in range(int(presses) // 2):
            for key, text in [(there, text_there), (back, text_back)]:
                await terminal.press(key)
                await (
                    terminal.wait_idle()
                    if wait == "idle"
                    else terminal.get_by_text(text).expect()
                )
        print((time.perf_counter() - started) * 1000)


if __name__ == "__main__":
    asyncio.run(main())
