"""The library for Python, on a Textual app and on small scripts. It runs from the installed wheel."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import pytest
from session_runner import Cell, Terminal, TerminalError, TerminalWarning
from syrupy.assertion import SnapshotAssertion

Start = Callable[..., Terminal]
FORM = [
    sys.executable,
    str(Path(os.environ["PROGRAMS"], "python/form_with_textual.py")),
]
WATCH = r"""
import select, time
while True:
    print(time.strftime("\r%T"), end="", flush=True)
    select.select([0], [], [], 1)
"""


def shell(script: str) -> list[str]:
    return ["bash", "-c", script]


def is_alive(process: int) -> bool:
    try:
        return ") Z" not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False


def wait_until(has_happened: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not has_happened():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_textual_form(terminal: Start, snapshot: SnapshotAssertion) -> None:
    app = terminal(FORM, screen="60x12", timeout=120)
    before = app.screen
    app.type_text("<milk>").paste(" and tea").click("Save")
    assert app.screen.row(7) == "Saved '<milk> and tea'"
    assert "Saved" in app.screen and "Saved" not in before and before != app.screen
    assert before.find("Ready") == (3, 7) and app.screen.find("Ready") is None
    assert str(app.screen) == snapshot
    place = app.screen.find("Quit")
    assert place is not None and app.screen.cell(*place).bold
    assert app.click_at(*place).finish().status == 0


def test_a_screen_has_rows_cells_the_cursor_and_the_title(terminal: Start) -> None:
    script = r"printf '\e]0;top\a\e[31;48;5;200m漢\e[m wraps here\n> '; read"
    screen = terminal(shell(script), screen="10x4").screen
    assert screen.rows == ["漢 wraps h", "ere", ">", ""]
    assert (screen.text, screen.cursor, screen.title) == (
        "漢 wraps h\nere\n>\n",
        (3, 3),
        "top",
    )
    assert "wraps here" in screen and "> " in screen and "ere>" not in screen
    assert screen.cell(2, 1) == Cell("漢", foreground="red", background=200)
    assert screen.cell(9, 4) == Cell()
    for column, row in [(0, 1), (1, 0), (1, 5)]:
        with pytest.raises(IndexError, match="count from 1"):
            screen.cell(column, row)


def test_waits_and_checks(terminal: Start) -> None:
    app = terminal([sys.executable, "-c", WATCH])
    assert app.wait(9.5).wait(timedelta(minutes=1)).screen.row(1) == "00:01:10"
    assert app.wait_for_not("01:1").wait_for_no_match(":2").screen.row(1) == "00:01:30"
    assert (
        app.wait_for(":40").wait_for_match(":5.").expect_match("01:50$").screen.row(1)
    )
    with pytest.raises(TerminalError, match="expects it not to") as failure:
        app.expect_no_match("50")
    assert failure.value.code == "unmet"
    assert failure.value.screen == app.screen


def test_services_events_and_files(terminal: Start) -> None:
    server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "{port.web}"]
    script = (
        "trap 'echo asked' USR1; while :; do read -r line && echo $line >>log; done"
    )
    app = terminal(
        shell(script), sandbox=True, services={"web": {"command": server}}, timeout=120
    )
    app.burst("ab<Enter>").run("echo {port.web} >>log; touch ~/seen").signal("USR1")
    assert (app.sandbox / "log").read_text() == f"ab\n{app.port('web')}\n"
    assert (app.home / "seen").exists() and "asked" in app.press("<Enter>").screen
    assert (
        app.signal_service("KILL", "web").hangup().finish().status
        == 128 + signal.SIGHUP
    )
    assert (app.sandbox / "log").exists()


def test_a_closed_terminal_leaves_only_its_last_screen() -> None:
    with Terminal(shell("echo $$; read")) as app:
        process = int(app.screen.row(1))
        app.press("x")
    assert not is_alive(process) and not app.home.exists()
    assert app.screen.row(2) == "x"
    with pytest.raises(TerminalError, match="has been closed"):
        app.press("x")


def test_a_program_that_waits_has_no_status(terminal: Start) -> None:
    app = terminal(["cat"])
    assert app.finish().status is None and not app.home.exists()


def test_a_warning_names_the_line_of_the_test(terminal: Start) -> None:
    app = terminal(shell(r"printf '\e[?25l'; read"))
    with pytest.warns(TerminalWarning, match="hidden cursor") as warned:
        app.press("<Enter>")
    assert warned[0].filename == __file__
    assert app.finish().left_broken == ["hidden cursor"]


def test_a_wrong_setting_or_a_killed_driver_is_an_error(terminal: Start) -> None:
    with pytest.raises(TerminalError, match="did you mean `screen`"):
        terminal(["cat"], scren="9x9")
    app = terminal(shell("cut -d' ' -f4 /proc/$PPID/stat; read"))
    os.kill(int(app.screen.row(1)), signal.SIGKILL)
    with pytest.raises(TerminalError, match="without an answer"):
        app.press("x")
    wait_until(lambda: not app.home.exists())


def test_an_interrupted_call_closes_the_terminal(
    terminal: Start, tmp_path: Path
) -> None:
    def interrupt() -> None:
        wait_until((tmp_path / "busy").exists)
        os.kill(os.getpid(), signal.SIGUSR1)

    app = terminal(
        shell("read; touch busy; while :; do :; done"), cwd=tmp_path, timeout=300
    )
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        app.press("<Enter>")
    assert not app.home.exists()


def test_a_killed_test_leaves_nothing(tmp_path: Path) -> None:
    script = "echo $$ $HOME >said; read; kill -9 $TEST; while :; do :; done"
    test = f"""if True:
        import os, session_runner
        session_runner.Terminal({shell(script)}, env={{"TEST": str(os.getpid())}}, timeout=300).press("<Enter>")
    """
    assert (
        subprocess.call([sys.executable, "-c", test], cwd=tmp_path) == -signal.SIGKILL
    )
    process, home = (tmp_path / "said").read_text().split()
    wait_until(lambda: not is_alive(int(process)) and not Path(home).exists())


def test_what_is_saved_passes_as_a_session(terminal: Start, tmp_path: Path) -> None:
    app = terminal(FORM, cwd=tmp_path, timeout=120).type_text("milk").click("Save")
    with pytest.warns(TerminalWarning, match="another machine may lack"):
        app.save("saves")
    assert (tmp_path / "sessions/saves.keys").read_text() == 'milk\n<click "Save">\n'
    assert "Ready" in terminal(cwd=tmp_path / "sessions").screen
    ran = subprocess.run(
        ["pytest", "-q"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert "2 passed" in ran.stdout
