"""Real processes that need not import Dask, which takes each of them seconds.

They are forked from one process that has imported it, and Trio Arena too.
"""

import multiprocessing
import os
import runpy
import sys

from tests.processes import Process, Processes

_CONTEXT = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_IMPORTED = [
    "dask.cli", "distributed.cli.dask_scheduler", "distributed.cli.dask_worker", "trio_arena.cli",
    "trio_arena.cli.commands.league", "trio_arena.cli.commands.match", "trio_arena.cluster.checks",
    "trio_arena.cluster.pool", "trio_arena.cluster.worker_side", __name__,
]  # fmt: skip
multiprocessing.set_forkserver_preload(_IMPORTED)


class Fork:
    """`python -m MODULE ARGUMENT ...`, with as much of `subprocess.Popen` as the tests use."""

    def __init__(self, module, arguments, *, stdout, stderr, cwd=None, env=None):
        outputs = [str(stdout), str(stderr)]
        for file in outputs:
            open(file, "w").close()
        settings = (str(cwd or os.getcwd()), dict(env or os.environ), outputs)
        self._process = _CONTEXT.Process(
            target=_run, args=(module, [*map(str, arguments)], *settings)
        )
        self._process.start()
        self.stdin, self.kill = self, self._process.kill

    def close(self):
        """Its stdin is empty from the start."""

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None
        return self.poll()

    def send_signal(self, number):
        os.kill(self._process.pid, number)


def _run(module, arguments, cwd, env, outputs):
    import dask.config

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    dask.config.refresh()
    for number, file in enumerate(outputs, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_APPEND), number)
    sys.argv[1:] = arguments
    sys.path.insert(0, cwd)
    runpy.run_module(module, run_name="__main__")


class _ForkedProcess(Process):
    def __init__(self, module, arguments, stem, **options):
        self._out, self._err = stem.with_suffix(".out"), stem.with_suffix(".err")
        self.popen = Fork(module, arguments, stdout=self._out, stderr=self._err, **options)


class ForkedProcesses(Processes):
    def start(self, module, *arguments, **options):
        stem = self._folder / f"fork-{len(self._started)}"
        self._started.append(_ForkedProcess(module, arguments, stem, **options))
        return self._started[-1]
