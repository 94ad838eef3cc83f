"""Reads in a thread, while the main one waits for an hour."""

import threading

done = threading.Event()


def ask() -> None:
    while (line := input("> ")) != "quit":
        print("got", line)
    done.set()


threading.Thread(target=ask).start()
done.wait(3600)
