"""Presses the keys of tests/programs in tmux, and compares its screens with the runner's frames.

Run it as `.ci/programs python3 "$PWD/benches/peers/tmux_frames.py"`.
"""

import re
import shlex
import subprocess
import sys
import tempfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

MANIFEST = Path(__file__).parents[2] / "Cargo.toml"
RUNNER = ["cargo", "run", "--quiet", "--manifest-path", str(MANIFEST), "--"]
NAMES = {"bs": "BSpace", "esc": "Escape", "del": "DC"}
LINES = str.maketrans("lqkxmjtu", "┌─┐│└┘├┤")
STROKE = re.compile(r"<resize (\d+)x(\d+)>|<([^>*]+)(?:\*(\d+))?>|(.)")


def tmux(folder: str, *words: str) -> str:
    command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/.socket", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def screen_of(folder: str) -> str:
    """tmux gives drawn lines as letters, between the controls SO and SI."""
    text = re.sub(r"\x1b\[[0-9;:]*m", "", tmux(folder, "capture-pane", "-p", "-e"))
    text = re.sub("\x0e([^\x0f]*)", lambda drawn: drawn[1].translate(LINES), text)
    return re.sub(r"(?m) +$", "", text.replace("\x0f", "")).rstrip()


def press(folder: str, step: str) -> None:
    for columns, rows, name, times, character in STROKE.findall(step):
        if columns:
            tmux(folder, "resize-window", "-x", columns, "-y", rows)
        elif name:
            key = NAMES.get(name.lower(), name)
            tmux(folder, "send-keys", *[key] * int(times or 1))
        else:
            tmux(folder, "send-keys", "-H", *[f"{b:x}" for b in character.encode()])
        time.sleep(0.3)


def frames_of(name: str) -> list[tuple[str, str]]:
    """Each step with the rows of its whole frame, less the notes."""
    session = Path(f"sessions/{name}.keys")
    command = [*RUNNER, "show", str(session), "--frames"]
    shown = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    # The steps come from the session, since a heading hides a secret.
    steps = ["", *session.read_text().splitlines()]
    frames = re.split(r"(?m)^⟦keys .*⟧\n", shown.split("⟦file ")[0])
    rows = [re.sub(r"(?m)^⟦.*\n", "", frame) for frame in frames]
    return list(zip(steps, rows, strict=True))


def count_equal(name: str, settings: dict[str, Any]) -> tuple[int, int]:
    frames = frames_of(name)
    words = [word.replace("{root}", str(Path.cwd())) for word in settings["command"]]
    columns, rows = settings["screen"].split("x")
    # The last command keeps the window open once the program has ended.
    variables = "-u TMUX -u CI HOME=. 'PS1=$ ' TERM=xterm-256color LANG=C.UTF-8"
    script = f"env {variables} {shlex.join(words)}; sleep 60"
    equal = 0
    with tempfile.TemporaryDirectory() as folder:
        tmux(folder, "new", "-d", "-x", columns, "-y", rows, "-c", folder, script)
        for step, expected in frames:
            press(folder, step)
            time.sleep(1.5)
            shown = screen_of(folder)
            for rule in settings.get("filters", []):
                shown = re.sub(rule["pattern"], rule["replace"], shown)
            # A frame begins with the rows that scrolled away.
            if expected.rstrip().endswith(shown) and (shown or not expected):
                equal += 1
            else:
                print(f"{name}, after `{step}`:\n{expected}tmux:\n{shown}")
        tmux(folder, "kill-server")
    return equal, len(frames)


def main() -> None:
    config = tomllib.loads(Path("sessions/session.toml").read_text())
    names = sorted(path.stem for path in Path("sessions").glob("*.keys"))
    settings = [config | config["session"][name] for name in names]
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(count_equal, names, settings))
    equal, total = map(sum, zip(*counts))
    print(f"{equal} of {total} frames of {len(names)} sessions have tmux's text.")
    sys.exit(equal != total)


if __name__ == "__main__":
    main()
