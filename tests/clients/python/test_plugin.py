"""What pytest collects and reports once the wheel is installed."""

import subprocess
from pathlib import Path

import pytest

SETTINGS = """
command = ["sh", "-c", "cat greeting; read name; echo hi $name"]
build = ["sh", "-c", "echo built >>builds"]
[session.later]
skip = "not yet"
"""


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def report_of(folder: Path, *words: str) -> str:
    command = ["pytest", "-p", "no:cacheprovider", "-rs", *words]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False
    ).stdout


@pytest.fixture
def root(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    for name in ["CI", "INSTA_UPDATE", "PYTEST_XDIST_TESTRUNUID"]:
        monkeypatch.delenv(name, raising=False)
    root = tmp_path / "app"
    sessions = ["ann.in", "build/bob.keys", "later.in"]
    write(root, {f"sessions/{name}": "x\n" for name in sessions})
    write(root, {"sessions/session.toml": SETTINGS, "greeting": "Name?\n"})
    for command in ["check", "accept"]:
        subprocess.run(
            ["session-runner", command], cwd=root, capture_output=True, check=False
        )
    (root / "builds").unlink()
    return root


@pytest.mark.parametrize("workers", ["0", "2"])
def test_each_session_is_a_test_from_any_folder(root: Path, workers: str) -> None:
    report = report_of(root.parent, "-n", workers)
    assert "3 passed, 1 skipped" in report and "not yet" in report
    assert (root / "builds").read_text() == "built\n"


def test_sessions_are_chosen_as_tests_are(root: Path) -> None:
    assert "1 passed, 3 deselected" in report_of(root, "-k", "bob")
    assert "1 passed in" in report_of(root / "snapshots", "../sessions/ann.in")
    assert "2 passed, 1 skipped" in report_of(root, "--ignore", "sessions/build")


def test_a_change_and_an_orphan_fail_with_their_reports(root: Path) -> None:
    write(root, {"greeting": "Who?\n"})
    (root / "sessions/build/bob.keys").unlink()
    report = report_of(root.parent)
    assert "2 failed, 1 skipped" in report
    assert "--> app/sessions/ann.in" in report and "+Who?" in report
    assert "orphaned: build/bob" in report and "Traceback" not in report
    assert (root / "snapshots/ann.snap.new").exists()


def test_a_mistake_in_the_settings_fails(root: Path) -> None:
    write(root, {"sessions/session.toml": "comand = []"})
    report = report_of(root)
    assert (
        "sessions/session.toml:1: unknown key `comand`" in report
        and "passed" not in report
    )


def test_no_file_of_another_tool_is_taken(root: Path) -> None:
    others = [
        "requirements.in",
        "django/sessions/MANIFEST.in",
        "tmux/sessions/session.toml",
    ]
    write(root, dict.fromkeys([*others, "sessions/ann.files/data.in"], "{{ x"))
    write(root, {"django/sessions/test_own.py": "def test_own(): pass"})
    assert "4 passed, 1 skipped" in report_of(root)


def test_a_failure_shows_the_screen_at_the_line_of_the_test(root: Path) -> None:
    tests = """
from session_runner import Terminal
def test_in(terminal):
    assert "Age?" in terminal().screen
def test_row(terminal):
    assert terminal().press("one").screen.row(1) == ""
def test_call(terminal):
    terminal().press("two").click("Name")
def test_block():
    with Terminal(["cat"]) as app:
        assert app.press("three") is None
"""
    write(root, {"tests/test_app.py": tests})
    report = report_of(root.parent, "app/tests")
    assert "4 failed" in report and "site-packages" not in report
    assert "assert 'Age?' in the screen\nE         1│Name?" in report
    assert all(f"│{typed}\n" in report for typed in ["one", "two", "three"])
    assert "app/tests/test_app.py:8: TerminalError" in report
