"""A plugin for pytest that collects once, and forks for each job. So a job starts with the project's modules loaded."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import pytest

SCRATCH = os.path.dirname(os.path.abspath(__file__))
REQUEST = os.path.join(SCRATCH, "request")
# Tells the caller to give the job to a new process.
DECLINED = 75
# Capturing has not begun yet.
OUTPUT = os.dup(1)
first: Callable[[Callable[..., None]], object] = pytest.hookimpl(tryfirst=True)
is_forked = False
status = 0


def next_job() -> Any:
    while True:
        try:
            with open(REQUEST, encoding="utf-8") as file:
                job = json.load(file)
        except (OSError, ValueError):
            time.sleep(0.002)
        else:
            os.remove(REQUEST)
            return job


def can_serve(job: Any, loaded: Any) -> bool:
    has_files = not loaded["files"] or job["files"] and set(job["files"]) <= set(loaded["files"])
    return bool(has_files) and not any(is_stale() for is_stale in vars(sys).get("_proofmill_staleness", []))


def select(items: list[Any], job: Any, root: str) -> list[Any]:
    files = {os.path.normpath(os.path.join(root, file)) for file in job["files"]}
    in_files = [item for item in items if not files or str(getattr(item, "path", None) or item.fspath) in files]
    return [item for item in in_files if not job["names"] or any(name in item.nodeid for name in job["names"])]


def wait_for(child: int) -> int:
    _, ending = os.waitpid(child, 0)
    try:
        os.killpg(child, signal.SIGKILL)
    except OSError:
        pass  # It left nothing running.
    return os.WEXITSTATUS(ending) if os.WIFEXITED(ending) else 128 + os.WTERMSIG(ending)


@first
def pytest_runtestloop(session: Any) -> None:
    """Return in each child, which then runs its tests as usual."""
    global is_forked
    if "PYTEST_XDIST_WORKER" in os.environ or session.config.pluginmanager.has_plugin("dsession"):
        return
    root = str(session.config.rootdir)
    job = loaded = next_job()
    gc.freeze()
    # A fork would lose the other threads.
    while threading.active_count() == 1:
        child = os.fork()
        if child == 0:
            is_forked = True
            os.setpgid(0, 0)
            break
        os.write(OUTPUT, b"\n::proofmill-ran %d\n" % wait_for(child))
        job = next_job()
        if not can_serve(job, loaded):
            os._exit(DECLINED)
    session.items[:] = select(session.items, job, root)


def pytest_sessionfinish(exitstatus: int) -> None:
    global status
    status = int(exitstatus)


@first
def pytest_unconfigure() -> None:
    """Spare a child the interpreter's shutdown, which takes longer than a few tests."""
    if is_forked:
        sys.stdout.flush()
        os._exit(status)
