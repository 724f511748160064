"""A toy pair of compilers whose bugs a test can plant and mend, and a webhook of the test's own."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.end_to_end.driver import Farm, TaskFolder

# Each seed's source is one word. A bug is a line of the JIT's script.
GENERATE = '#!/bin/sh\nset -- $1 ant bee cow dog\nshift $(($1 % 4 + 1))\necho "$1"\n'
BUGS = {
    "ant": 'grep -q ant "$1" && exit 3',
    "bee": 'grep -q bee "$1" && exit 4',
    "cow-and-dog": 'grep -q "cow\\|dog" "$1" && echo moo',
    "slow-ant": 'grep -q ant "$1" && sleep 60',
    "flaky-ant": 'grep -q ant "$1" && ! [ -e "${0%/*}/lucky" ] && exit 3',
}


class Team:
    def __init__(self, farm: Farm) -> None:
        self.farm, self._releases = farm, 0
        self._program("generate", GENERATE)
        self._program("aot", '#!/bin/sh\nexec cat "$1"\n')
        farm.write(
            "nightly.toml",
            'kind = "aotjit"\nname = "toy"\nseed_start = 0\nsample_count = 4\n[aotjit]\nsource = "case.txt"\n'
            'generate = ["./generate", "{seed}"]\naotExe = "./aot"\naotArgs = ["{source}"]\n'
            'jitSpec = { cmd = "./jit", args = ["{source}"] }\n',
        )

    def release(self, *bugs: str) -> None:
        self._releases += 1
        lines = ["#!/bin/sh", f"# release {self._releases}", *(BUGS.get(bug, bug) for bug in bugs), 'exec cat "$1"\n']
        self._program("jit", "\n".join(lines))

    def night(self, *arguments, **environment):
        return self.farm("nightly", "nightly.toml", "--jobs", 1, *arguments, **environment)

    def findings(self, *arguments):
        return self.farm("findings", "list", "--json", *arguments).json

    def states(self):
        """By how the JIT ends."""
        return sorted((finding["title"].rpartition("JIT ")[2][:-1], finding["state"]) for finding in self.findings())

    @property
    def tasks(self):
        return sorted(map(TaskFolder, self.farm.home.glob("runs/task-*")), key=lambda task: task.summary["seed_start"])

    def _program(self, name: str, text: str) -> None:
        self.farm.write(name, text).chmod(0o755)


@contextmanager
def webhook():
    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            (server.refused if server.is_down else server.digests).append(body["text"])
            self.send_response(503 if server.is_down else 200)
            if server.retry_after:
                self.send_header("Retry-After", server.retry_after)
            self.end_headers()

        def log_message(self, *_arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.digests, server.refused, server.is_down, server.retry_after = [], [], False, None
        server.environment = {"FARM_WEBHOOK_URL": f"http://127.0.0.1:{server.server_port}/hook/sesame"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
