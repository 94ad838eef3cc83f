"""The test of examples/wizard/in_code.rs, with tui-test. The argument is the wizard's binary."""

import asyncio
import sys

from tui_test import TuiTest


async def creates_a_project() -> None:
    async with TuiTest.ephemeral() as wizard:
        await wizard.run(sys.argv[1], cols=80, rows=24)
        await wizard.get_by_text("Name").expect()
        await wizard.submit("my app")
        await wizard.get_by_text("A name has no spaces.").expect()
        await wizard.submit("demo")
        await wizard.get_by_text("❯ MIT").expect()
        while "❯ GPL-3.0" not in await wizard.text():
            await wizard.press("Down")
            await wizard.wait_idle()
        await wizard.press("Enter")
        await wizard.get_by_text("README").expect()
        await wizard.press("Down", "Space", "Enter")
        await wizard.get_by_text("Create it?").expect()
        await wizard.press("y")
        await wizard.wait_exit()
        rows = (await wizard.text()).splitlines()
        assert rows[4].rstrip() == "Created demo under the GPL-3.0 licence."
        assert (await wizard.state()).exited == 0


if __name__ == "__main__":
    asyncio.run(creates_a_project())
