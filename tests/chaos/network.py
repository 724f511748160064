"""Hosts on one machine: network namespaces of our own, each wired to a hub and to nothing else."""

import os
import secrets
import shutil
import subprocess
from contextlib import ExitStack, suppress

import psutil

HUB = "hub"


def is_possible() -> bool:
    return os.geteuid() == 0 and all(map(shutil.which, ("ip", "mount", "redis-server")))


def _ip(*words: str) -> str:
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


class Network(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._prefix = f"moonfarm-{secrets.token_hex(3)}-"
        self._subnets: dict[str, str] = {}
        self._add_namespace(HUB)

    def add_host(self, host: str) -> None:
        hub, own = self._prefix + HUB, self._add_namespace(host)
        subnet = self._subnets[host] = f"10.0.{len(self._subnets)}"
        _ip("-n", hub, "link", "add", host, "type", "veth", "peer", "name", "uplink", "netns", own)
        for namespace, device, end in ((hub, host, 1), (own, "uplink", 2)):
            _ip("-n", namespace, "address", "add", f"{subnet}.{end}/24", "dev", device)
            _ip("-n", namespace, "link", "set", device, "up")

    def hub_seen_from(self, host: str) -> str:
        return "127.0.0.1" if host == HUB else f"{self._subnets[host]}.1"

    def on(self, host: str) -> list[str]:
        """The words that run a command there."""
        return ["ip", "netns", "exec", self._prefix + host]

    def set_cable(self, host: str, state: str) -> None:
        _ip("-n", self._prefix + HUB, "link", "set", host, state)

    def processes(self, host: str) -> list[psutil.Process]:
        """Only we put any there."""
        found = []
        for pid in _ip("netns", "pids", self._prefix + host).split():
            with suppress(psutil.NoSuchProcess):
                found.append(psutil.Process(int(pid)))
        return found

    def signal_all(self, host: str, number: int) -> None:
        for process in self.processes(host):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def _add_namespace(self, host: str) -> str:
        name = self._prefix + host
        _ip("netns", "add", name)
        self.callback(_ip, "netns", "delete", name)
        self.callback(self.signal_all, host, 9)
        _ip("-n", name, "link", "set", "lo", "up")
        return name
