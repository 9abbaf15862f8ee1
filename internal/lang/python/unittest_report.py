"""Runs a command that uses unittest's text runner, and writes one JSON line for each test.

The command keeps its own discovery and set-up. A selection is made by taking tests out of what it found.
"""

from __future__ import annotations

import json
import os
import runpy
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any

SCRATCH = os.path.dirname(os.path.abspath(__file__))
HOME = os.getcwd()
# A test may replace these while it runs.
open_file, to_json = open, json.dumps


def append(name: str, line: str) -> None:
    with open_file(os.path.join(SCRATCH, name), "a", encoding="utf-8", errors="replace") as file:
        file.write(line + "\n")


def file_of(module: str) -> str:
    loaded = getattr(sys.modules.get(module), "__file__", None)
    if loaded:
        return os.path.abspath(str(loaded))
    for folder in sys.path:
        stem = os.path.join(HOME, folder, *module.split("."))
        for candidate in (stem + ".py", os.path.join(stem, "__init__.py")):
            if os.path.isfile(candidate):
                return os.path.abspath(candidate)
    return ""


def describe(test: Any) -> dict[str, Any]:
    kind = type(test)
    if kind.__module__ == "unittest.loader":
        # This stands for a module that did not load, or that skipped itself.
        return {"file": file_of(test._testMethodName), "path": [test._testMethodName], "whole": kind.__name__ == "_FailedTest"}
    if kind.__module__ == "doctest":
        return {"file": os.path.abspath(test._dt_test.filename or ""), "path": [test.id()]}
    if not isinstance(test, unittest.TestCase):
        # This stands for a class's or a module's set-up, as "setUpClass (module.Class)".
        owner = str(test).partition("(")[2].rstrip(")")
        return {"file": file_of(owner) or file_of(owner.rpartition(".")[0]), "path": [str(test)], "outside": True, "owner": owner}
    return {"file": file_of(kind.__module__), "path": [kind.__name__, test._testMethodName]}


def cases(suite: Any) -> Iterator[Any]:
    for test in getattr(suite, "_tests", []):
        if isinstance(test, unittest.BaseTestSuite):
            yield from cases(test)
        else:
            yield test


def narrow(suite: Any, files: list[str], functions: list[str]) -> None:
    def wanted(test: Any) -> bool:
        if isinstance(test, unittest.BaseTestSuite):
            narrow(test, files, functions)
            return True
        found = describe(test)
        return found["file"] in files and (not functions or bool(found.get("whole")) or any(part in functions for part in found["path"]))

    suite._tests = [test for test in getattr(suite, "_tests", []) if wanted(test)]


def explain(error: Any) -> str:
    kind, value, trace = error
    frames = [frame for frame in traceback.extract_tb(trace) if os.sep + "unittest" + os.sep not in frame.filename]
    return f"{kind.__name__}: {str(value)[:2000]}\nTraceback (most recent call last):\n" + "".join(traceback.format_list(frames[-5:]))


class Follower:
    """Hears what the outermost runner's result hears. A test may start runners of its own."""

    def __init__(self, suite: Any) -> None:
        self.waiting = [(test.id(), describe(test)) for test in cases(suite)]
        self.results: list[dict[str, Any]] = []
        self.current: dict[str, Any] | None = None

    def follow(self, result: Any) -> Any:
        for name in ("startTest", "stopTest", "addError", "addFailure", "addSubTest", "addSkip", "addExpectedFailure", "addUnexpectedSuccess"):
            self.listen(result, name)
        return result

    def listen(self, result: Any, name: str) -> None:
        original = getattr(result, name)

        def heard(*arguments: Any) -> Any:
            getattr(self, name)(*arguments)
            return original(*arguments)

        setattr(result, name, heard)

    def mark(self, sign: str) -> None:
        if self.current:
            append("running", sign + self.current["file"] + "::" + " > ".join(self.current["path"]))

    def entry(self, test: Any) -> dict[str, Any]:
        """Returns the running test's result, or else a new one."""
        if self.current is not None:
            return self.current
        self.results.append(describe(test))
        return self.results[-1]

    def startTest(self, test: Any) -> None:
        self.current = self.entry(test)
        self.mark("+")

    def stopTest(self, _: Any) -> None:
        self.mark("-")
        self.current = None

    def addError(self, test: Any, error: Any) -> None:
        entry = self.entry(test)
        entry.update(failed=True, skipped=False, output=entry.get("output") or explain(error))
        self.results += [{**kept, "failed": True, "output": entry["output"]} for kept in self.kept_by(entry)]

    def kept_by(self, entry: dict[str, Any]) -> list[dict[str, Any]]:
        """Returns the tests that do not run because of what a class's or a module's set-up did."""
        if not entry["path"][0].startswith("setUp") or "owner" not in entry:
            return []
        return [found for name, found in self.waiting if name.startswith(entry["owner"] + ".")]

    addFailure = addError

    def addSubTest(self, test: Any, _: Any, error: Any) -> None:
        if error is not None:
            self.addError(test, error)

    def addSkip(self, test: Any, _: Any) -> None:
        entry = self.entry(test)
        if entry.get("outside"):
            self.results[-1:] = [{**kept, "skipped": True} for kept in self.kept_by(entry)]
        elif not entry.get("failed"):
            entry["skipped"] = True

    addExpectedFailure = addSkip

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.entry(test).update(failed=True, output="It passed, and was marked as expected to fail.")


def follow_runner(selection: dict[str, Any]) -> list[int]:
    """Returns a list that gains the number of tests of each run that ends."""
    run = unittest.TextTestRunner.run
    counts: list[int] = []

    def followed(runner: Any, suite: Any) -> Any:
        setattr(unittest.TextTestRunner, "run", run)
        if selection["Files"]:
            narrow(suite, selection["Files"], selection["Functions"] or [])
        follower = Follower(suite)
        make = runner._makeResult
        runner._makeResult, runner.failfast = lambda: follower.follow(make()), False
        result = run(runner, suite)
        append("report", "\n".join(to_json(line) for line in [*follower.results, {"end": True}]))
        counts.append(len(follower.results))
        setattr(unittest.TextTestRunner, "run", followed)
        return result

    setattr(unittest.TextTestRunner, "run", followed)
    return counts


def main(words: list[str]) -> None:
    with open(os.path.join(SCRATCH, "selection.json"), encoding="utf-8") as file:
        counts = follow_runner(json.load(file))
    try:
        if words[0] == "-m":
            sys.argv, sys.path[0] = words[1:], HOME
            runpy.run_module(words[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = words, os.path.dirname(os.path.abspath(words[0]))
            runpy.run_path(words[0], run_name="__main__")
    except SystemExit:
        # From Python 3.12 a run of no tests has a status of its own, which is no failure.
        if counts != [0]:
            raise


if __name__ == "__main__":
    main(sys.argv[1:])
