"""A plugin for pytest that notes which tests are running, and keeps a selection from being held to a coverage threshold."""

from __future__ import annotations

import os
import site
import sys
from collections.abc import Callable, Iterator
from typing import Any

import pytest

SCRATCH = os.path.dirname(os.path.abspath(__file__))
# Under xdist a worker's events reach the main process too.
IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ
# A test may replace these while it runs.
open_descriptor, write, close = os.open, os.write, os.close
before_other_plugins: Callable[[Callable[[Any], Iterator[None]]], object] = pytest.hookimpl(hookwrapper=True)
after_other_plugins: Callable[[Callable[[int], None]], object] = pytest.hookimpl(trylast=True)


def append(name: str, line: str) -> None:
    if not IS_WORKER:
        descriptor = open_descriptor(SCRATCH + os.sep + name, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        write(descriptor, (" ".join(line.split()) + "\n").encode(errors="replace"))
        close(descriptor)


@before_other_plugins
def pytest_load_initial_conftests(early_config: Any) -> Iterator[None]:
    # A pytest from outside the project's environment would miss the files there that point at the project's code.
    for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep):
        if folder.endswith("site-packages"):
            site.addsitedir(folder)
    if os.path.exists(os.path.join(SCRATCH, "selected")) and hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
    yield


def pytest_collectstart(collector: Any) -> None:
    if isinstance(collector, pytest.Module):
        append("running", "+" + collector.nodeid)


def pytest_collectreport(report: Any) -> None:
    if report.nodeid.endswith(".py"):
        append("running", "-" + report.nodeid)


def pytest_runtest_logstart(nodeid: str) -> None:
    append("running", "+" + nodeid)


def pytest_runtest_logfinish(nodeid: str) -> None:
    append("running", "-" + nodeid)


@after_other_plugins
def pytest_sessionfinish(exitstatus: int) -> None:
    # A test that fails may not stop the processes that it started, and Python would wait for them for ever.
    if exitstatus == 1 and "multiprocessing" in sys.modules:
        for child in sys.modules["multiprocessing"].active_children():
            child.kill()
