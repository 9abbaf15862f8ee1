"""The helper of an altered file. It is built from this text at run time, so the project gains no module."""

import os
import posix
import sys
import types
from typing import Any, Callable, Dict, Iterator, MutableMapping, Set, Tuple

TRACE = "@proofmill-trace@"
CHOICE = "@proofmill-chosen@"
# A test may replace the os module's own functions with mocks, even before this is loaded.
_open, _read, _write, _close, _environ = posix.open, posix.read, posix.write, posix.close, os.environ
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


def _read_chosen() -> str:
    try:
        file = _open(CHOICE, os.O_RDONLY)
    except OSError:
        return ""
    number = _read(file, 20).decode()
    _close(file)
    return number


chosen = _read_chosen()
_asked: Set[str] = set()


def asks(numbers: str) -> None:
    """Note that a function with these variants has run."""
    _asked.add(numbers)


def _is_stale() -> bool:
    """Take the new choice, and say whether what has run so far would have run otherwise with it."""
    global chosen
    before, chosen = chosen, _read_chosen()
    return before != chosen and any({before, chosen} & set(numbers.split()) for numbers in _asked)


# A runner that forks for each job calls these first.
vars(sys).setdefault("_proofmill_staleness", []).append(_is_stale)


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


def unrelated(value: Any, depth: int = 0) -> Any:
    """Keep a plain value's type and keys, and nothing of what it says. Any other result is lost."""
    kind = type(value)
    if not _is_plain(value) or depth > 4:
        return value if depth else None
    if kind in (str, bytes):
        return wrong(kind()) * (len(value) + 1)
    if kind in (int, float):
        return wrong(value) + 76
    if kind is dict:
        return {key: unrelated(item, depth + 1) for key, item in value.items()}
    return value if value is None or kind is bool else kind(unrelated(item, depth + 1) for item in value)


def fail() -> None:
    raise AssertionError("control")


def other(probe: str, value: Any) -> Any:
    if type(value) not in (bool, int, float, str):
        return value
    hit(probe)
    return wrong(value)


def _is_runner(word: str) -> bool:
    return word == "CI" or any(runner in word.lower() for runner in ("pytest", "unittest"))


class _Hiding(MutableMapping[str, Any]):
    """Hides the runner's entries, and passes writes on."""

    def __init__(self, real: MutableMapping[str, Any], supplied: str) -> None:
        self.real, self.supplied = real, supplied.split()

    def _hides(self, name: str) -> bool:
        return _is_runner(name) and name not in self.supplied

    def __getitem__(self, name: str) -> Any:
        if self._hides(name):
            raise KeyError(name)
        return self.real[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.real[name] = value

    def __delitem__(self, name: str) -> None:
        del self.real[name]

    def __iter__(self) -> Iterator[str]:
        return iter([name for name in self.real if not self._hides(name)])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def copy(self) -> Dict[str, Any]:
        return dict(self)


def variables(hide: int, supplied: str, real: Any) -> Any:
    return _Hiding(real, supplied) if hide else real


def arguments(hide: int, words: Any) -> Any:
    """Hide the runner's own command line, and leave alone one that a test has made."""
    main = sys.modules["__main__"]
    started = getattr(sys, "orig_argv", words)
    is_own = len(words) > 1 and words[1:] == started[1 - len(words) :]
    by_runner = "_pytest" in sys.modules or _is_runner(getattr(main, "__file__", ""))
    return ["main.py"] if hide and is_own and by_runner else words


def frames(hide: int, stand_in: str, find: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function that finds a frame, so that no frame from there on is a test's or the runner's."""

    def shown(frame: Any) -> Any:
        if frame is None:
            return None
        code, names = frame.f_code, frame.f_globals
        if "test" in (code.co_name + os.path.basename(code.co_filename)).lower() or _is_runner(code.co_filename):
            code = code.replace(co_name=stand_in, co_filename=stand_in + ".py")
            names = {"__name__": stand_in, "__file__": code.co_filename}
        return types.SimpleNamespace(f_code=code, f_globals=names, f_locals={}, f_lineno=frame.f_lineno, f_back=shown(frame.f_back))

    def found(depth: int = 0) -> Any:
        return shown(sys._getframe(depth + 1))

    if hide:
        return found
    return find
