"""A real `trio-arena serve` on loopback, and what Linux says about its process."""

import os
import re
import sys
from pathlib import Path

import trio

from tests.custom.example import SPEC

HOST = "127.0.0.1"
SERVERS = ("rooms", "tictactoe", "warfare", "tournament", "game", "web")


class Arena:
    CAN_RUN = sys.platform == "linux"

    def __init__(self, processes, data, *flags):
        ports = [part for name in SERVERS for part in (f"--{name}-port", 0)]
        flags = ("--data", data, "--game", SPEC, "--tournament-players", 2, *flags)
        self.process = processes.start("trio_arena", "serve", *ports, *flags)
        self.process.expect("Only this machine")
        table = re.findall(r"^(\w+) +\S+:(\d+)", self.process.stdout, re.MULTILINE)
        self.ports = {name: int(port) for name, port in table}
        self.pid = self.process.popen.pid
        self._proc = Path("/proc", str(self.pid))

    async def dial(self, server):
        return await trio.open_tcp_stream(HOST, self.ports[server])

    async def fetch(self, path, method="GET"):
        """The whole reply to one HTTP request."""
        async with await self.dial("web") as stream:
            head = f"{method} {path} HTTP/1.1\r\nHost: {HOST}\r\nConnection: close\r\n\r\n"
            await stream.send_all(head.encode())
            return b"".join([data async for data in stream]).decode()

    async def metric(self, name):
        """The sum of a metric over all its labels."""
        values = re.findall(rf"^trio_arena_{name}\S* (\S+)$", await self.fetch("/metrics"), re.M)
        assert values, f"there is no metric {name}"
        return round(sum(map(float, values)))

    @property
    def descriptors(self):
        return len(os.listdir(self._proc / "fd"))

    @property
    def memory_mib(self):
        return int(re.search(r"VmRSS:\s*(\d+)", (self._proc / "status").read_text())[1]) / 1024

    @property
    def cpu_seconds(self):
        fields = (self._proc / "stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    @property
    def failures(self):
        """What the server's error boundaries have caught."""
        return re.findall(r".*(?: failed: |Traceback).*", self.process.stderr)
