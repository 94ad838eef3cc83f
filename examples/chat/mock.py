"""Stands for a chat model. Its first answers fail in the ways that FAULTS lists."""

import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "The sky is blue because air scatters blue light most."
faults = os.environ.get("FAULTS", "").split()


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        question = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with open("requests.log", "a") as log:
            print(time.strftime("%H:%M:%S"), self.path, question, file=log)
        fault = faults.pop(0) if faults else None
        if fault == "silence":
            time.sleep(3600)
        elif fault:
            self.send_response(int(fault))
            self.send_header("Retry-After", "20")
            self.send_header("Content-Length", "0")
            self.end_headers()
        else:
            self.stream()

    def stream(self) -> None:
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for word in REPLY.split():
            time.sleep(0.3)
            self.wfile.write(f"{len(word) + 1:x}\r\n{word} \r\n".encode())
        self.wfile.write(b"0\r\n\r\n")


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Model).serve_forever()
