"""The real command in its own process, so that it can be killed."""

import re
import subprocess
import sys

import pytest
from support import ROOT


class Server:
    def __init__(self, study):
        self.study, self.port = study, 0
        self.start()

    def start(self):
        command = [sys.executable, ROOT / "cli.py", "serve", self.study, "--no-browser", "--port", str(self.port)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.address, self.port = re.search(r"(http://127.0.0.1:(\d+))/", self.process.stderr.readline()).groups()

    def limit_files(self, size):
        """Writing past this many bytes of any file then fails, as on a full disk."""
        resource = pytest.importorskip("resource")
        if not hasattr(resource, "prlimit"):
            pytest.skip("Only Linux can limit a running process.")
        resource.prlimit(
            self.process.pid, resource.RLIMIT_FSIZE, (size or resource.RLIM_INFINITY, resource.RLIM_INFINITY)
        )

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.kill()
