"""The helper of an altered file. It is built from this text at run time, so the project gains no module."""

import os
import types
from typing import Any, Dict, Iterator, MutableMapping, Set, Tuple

TRACE = "@proofmill-trace@"
# A test may replace these with mocks.
_open, _write, _close, _environ = os.open, os.write, os.close, os.environ
_seen: Set[Tuple[str, str]] = set()


def hit(probe: str) -> None:
    test = _environ.get("PYTEST_CURRENT_TEST", "")
    if (probe, test) in _seen:
        return
    _seen.add((probe, test))
    place, _, name = test.rpartition(" ")[0].partition("::")
    file = _open(TRACE, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    _write(file, "{}\t{}\t{}\n".format(probe, place, name.partition("[")[0]).encode())
    _close(file)


def _is_plain(value: Any) -> bool:
    return value is None or type(value) in (bool, int, float, str, bytes, list, tuple, set, frozenset, dict)


def wrong(value: Any, depth: int = 0) -> Any:
    """Keep a value's type, so that a test of the type alone does not notice."""
    kind = type(value)
    if kind is bool:
        return not value
    if kind in (int, float):
        return value + 1 if abs(value) < 1e15 else kind(0)
    if kind in (str, bytes):
        return value + ("X" if kind is str else b"X")
    if value is None:
        return "X"
    return _wrong_inside(value, depth + 1) if depth < 4 else value


def _wrong_inside(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind is dict:
        return {**{key: wrong(item, depth) for key, item in value.items()}, "X": 0}
    if kind is tuple and value:
        return tuple(wrong(item, depth) for item in value)
    if _is_plain(value):
        return kind(wrong(item, depth) for item in [*value, next(iter(value), None)])
    fields = getattr(value, "__dict__", None)
    if isinstance(fields, dict) and not callable(value):
        fields.update({key: wrong(item, depth) for key, item in fields.items() if _is_plain(item)})
    return value


def absent(value: Any) -> Any:
    return value if _is_plain(value) else None


def other(probe: str, value: Any) -> Any:
    if type(value) not in (bool, int, float, str):
        return value
    hit(probe)
    return wrong(value)


def _is_runner(word: str) -> bool:
    return word == "CI" or any(runner in word.lower() for runner in ("pytest", "unittest"))


class _Hiding(MutableMapping[str, Any]):
    """Hides the runner's entries, and passes writes on."""

    def __init__(self, real: MutableMapping[str, Any]) -> None:
        self.real = real

    def __getitem__(self, name: str) -> Any:
        if _is_runner(name):
            raise KeyError(name)
        return self.real[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.real[name] = value

    def __delitem__(self, name: str) -> None:
        del self.real[name]

    def __iter__(self) -> Iterator[str]:
        return iter([name for name in self.real if not _is_runner(name)])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def copy(self) -> Dict[str, Any]:
        return dict(self)


def hide(value: Any) -> Any:
    if isinstance(value, list):
        return ["main.py" if _is_runner(word) or "test_" in word else word for word in value]
    return _Hiding(value)


def frame(depth: int = 0) -> Any:
    """Return a frame whose callers are no tests."""
    names: Dict[str, str] = {"__name__": "main", "__file__": "main.py"}
    caller = frame(depth + 1) if depth < 8 else None
    return types.SimpleNamespace(f_code=frame.__code__, f_globals=names, f_locals={}, f_lineno=1, f_back=caller)


def getenv(name: str, default: Any = None) -> Any:
    return hide(_environ).get(name, default)
