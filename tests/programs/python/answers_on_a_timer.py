"""Reads again at once, while a threading.Timer has yet to print the answer."""

import sys
import threading

for line in sys.stdin:
    threading.Timer(0.05, print, ["got", line.strip()]).start()
