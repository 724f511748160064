"""MLIR for a Windows worker. No Windows build is at hand, so a command there hands its work to Linux's."""

import subprocess
import threading
import tomllib
from contextlib import contextmanager
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

_TOOLS = tomllib.loads((Path(__file__).parents[2] / "examples/mlir/hunt.toml").read_text())["aotjit"]["toolchains"][
    "16"
]
# For `python -c`. Its arguments are the port, the source and any passes.
CLIENT = """
import socket, sys
port, source, *passes = sys.argv[1:]
with socket.create_connection(("127.0.0.1", int(port))) as server, open(source, "rb") as file:
    server.sendall(" ".join(passes).encode() + b"\\n" + file.read())
    server.shutdown(socket.SHUT_WR)
    sys.stdout.buffer.write(server.makefile("rb").read())
"""


class _Handler(StreamRequestHandler):
    def handle(self):
        passes, text = self.rfile.readline().decode().split(), self.rfile.read()
        for tool, *arguments in (
            ("mlir-opt", *passes),
            ("mlir-opt", f"--pass-pipeline={_TOOLS['lowering']}"),
            ("mlir-cpu-runner", "--entry-point-result=void", f"--shared-libs={_TOOLS['runtime']}"),
        ):
            command = [f"{_TOOLS['root']}/bin/{tool}", *arguments]
            text = subprocess.run(command, input=text, capture_output=True, check=False).stdout
        self.wfile.write(text)


@contextmanager
def mlir_relay():
    """Its port, on loopback."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
