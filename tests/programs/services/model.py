"""A mock of OpenAI's chat completions. Its first answers fail in the ways that FAULTS lists."""

import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Air scatters blue light more than red, so the sky is blue."
faults = os.environ.get("FAULTS", "").split()


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open("requests.log", "a") as log:
            print(
                f"{time.time() % 3600:.1f} s",
                request["messages"][-1]["content"],
                file=log,
            )
        fault = faults.pop(0) if faults else None
        if fault == "silence":
            time.sleep(3600)
        elif fault:
            self.fail(int(fault))
        else:
            self.stream(request["model"])

    def fail(self, status: int) -> None:
        body = json.dumps({"error": {"message": self.responses[status][0]}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def stream(self, model: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for word in REPLY.split():
            time.sleep(0.25)
            choice = {
                "index": 0,
                "delta": {"content": word + " "},
                "finish_reason": None,
            }
            chunk = {
                "id": "1",
                "object": "chat.completion.chunk",
                "created": 0,
                "model": model,
            }
            self.send_event(json.dumps(chunk | {"choices": [choice]}))
        self.send_event("[DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def send_event(self, data: str) -> None:
        event = f"data: {data}\n\n"
        self.wfile.write(f"{len(event):x}\r\n{event}\r\n".encode())


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Model).serve_forever()
