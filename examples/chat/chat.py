"""A small chat client. It shows a reply as that streams in, and Esc cancels it."""

import contextlib
import http.client
import os
import queue
import select
import sys
import termios
import threading
import time
import tty
from collections.abc import Iterator

SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
PATIENCE = 60


def reply_to(question: str) -> Iterator[str]:
    """Yields the pieces of the reply, or of what has gone wrong."""
    server = http.client.HTTPConnection(sys.argv[1], timeout=PATIENCE)
    try:
        server.request("POST", "/chat", question.encode(errors="replace"))
        response = server.getresponse()
        if response.status == http.HTTPStatus.TOO_MANY_REQUESTS:
            seconds = int(response.headers["Retry-After"])
            yield f"[busy, trying again in {seconds} s] "
            time.sleep(seconds)
            yield from reply_to(question)
        elif response.status != http.HTTPStatus.OK:
            yield f"[the server says {response.status} {response.reason}]"
        else:
            while piece := response.read1():
                yield piece.decode()
    except TimeoutError:
        yield f"[no answer in {PATIENCE} s]"
    except ConnectionRefusedError:
        yield f"[nothing listens at {sys.argv[1]}]"
    except (OSError, http.client.HTTPException):
        yield "[the connection was lost]"


def fetch(question: str, pieces: queue.SimpleQueue[str | None]) -> None:
    for piece in reply_to(question):
        pieces.put(piece)
    pieces.put(None)


def show_reply(question: str) -> None:
    pieces: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    threading.Thread(target=fetch, args=(question, pieces), daemon=True).start()
    text, ticks = "", 0
    while True:
        print(f"\rbot  {text}{SPINNER[ticks % len(SPINNER)]}", end="", flush=True)
        if select.select([0], [], [], 0.1)[0] and os.read(0, 1) == b"\x1b":
            print(f"\rbot  {text}[cancelled]")
            return
        ticks += 1
        while not pieces.empty():
            piece = pieces.get()
            if piece is None:
                print(f"\rbot  {text}\x1b[K")
                return
            text += piece


def chat() -> None:
    usual = termios.tcgetattr(0)
    while question := input("you  "):
        tty.setcbreak(0)
        try:
            show_reply(question)
        finally:
            termios.tcsetattr(0, termios.TCSANOW, usual)


with contextlib.suppress(EOFError, KeyboardInterrupt):
    chat()
