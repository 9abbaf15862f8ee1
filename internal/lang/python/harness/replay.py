"""Records the calls of watched functions, and makes the plan's calls from inside them. It is built from this text at run time."""

import collections
import copy
import dataclasses
import functools
import inspect
import itertools
import os
import posix
import re
import signal
import time
import types
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

PLAN, LOG = "@proofmill-plan@", "@proofmill-log@"
MAX_STEPS, MAX_SECONDS, MAX_ITEMS, MAX_DEPTH, MAX_RESULT_DEPTH, MAX_TEXT = 100_000, 2, 50, 5, 14, 10_000
# A test may replace any of these with a mock.
_open, _read, _write, _clock, _environ = posix.open, posix.read, posix.write, time.monotonic, os.environ
SCALARS: Dict[type, str] = {bool: "b", int: "i", float: "f", str: "s", bytes: "s"}
LISTS: Dict[str, type] = {"list": list, "set": set, "frozenset": frozenset}


class Stuck(BaseException):
    pass


class Keywords(Dict[str, Any]):
    pass


def word(kind: str, name: str = "", text: str = "", count: int = 0) -> str:
    return "{}{}.{}.{}".format(kind, name.encode().hex(), text.encode("utf-8", "surrogatepass").hex(), count)


def joined(kind: str, name: str, text: str, items: List[str]) -> str:
    return " ".join([word(kind, name, text, len(items))] + items)


def scalar(value: Any) -> str:
    kind = type(value)
    if kind is bytes:
        return word("s", "bytes", value.decode("latin-1"))
    return word(SCALARS[kind], kind.__name__, value if kind is str else repr(value).lower())


def attributes(value: Any) -> Optional[Dict[str, Any]]:
    """None is for a value whose state is not in attributes, such as a date."""
    if isinstance(value, (type, types.ModuleType, BaseException)) or inspect.isroutine(value):
        return None
    if isinstance(value, (dict, list, tuple, set, str, int)) or type(value).__module__.partition(".")[0] in ("pathlib", "enum", "uuid", "fractions"):
        return None
    return getattr(value, "__dict__", None) or {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())} or None


class Encoder:
    """Writes values, and keeps those that cannot be built again."""

    def __init__(self, max_depth: int = MAX_DEPTH) -> None:
        self.objects: List[Any] = []
        self.room, self.max_depth = 600, max_depth
        self.opened: Set[int] = set()

    def keep(self, value: Any, described: bool) -> str:
        if described:
            return ""
        self.objects.append(value)
        return str(len(self.objects) - 1)

    def pairs(self, fields: Any, depth: int, described: bool) -> List[str]:
        return [self.encode(part, depth + 1, described) for pair in itertools.islice(fields, MAX_ITEMS) for part in pair]

    def encode(self, value: Any, depth: int = 0, described: bool = False) -> str:
        kind = type(value)
        self.room -= 1
        if value is None:
            return word("n")
        if kind in SCALARS and (kind not in (str, bytes) or len(value) <= MAX_TEXT):
            return scalar(value)
        if depth > self.max_depth or self.room < 0 or described and id(value) in self.opened:
            return word("o", kind.__name__, self.keep(value, described))
        if kind in (list, set, frozenset, tuple, dict, Keywords) and len(value) <= MAX_ITEMS:
            return self.collection(value, depth, described)
        number = self.keep(value, described)
        if dataclasses.is_dataclass(kind):
            fields = [(field.name, getattr(value, field.name, None)) for field in dataclasses.fields(kind)]
            return joined("r", kind.__name__, number, self.pairs(fields, depth, described))
        state = attributes(value)
        if state is not None:
            self.opened.add(id(value))  # Going round a cycle would leave no room for the rest.
            return joined("o", kind.__name__, number, self.pairs(list(state.items()), depth, True))
        try:
            printed = re.sub(r" at 0x\w+", "", repr(value))[:MAX_TEXT]
        except Exception:  # It may not be initialised yet.
            printed = kind.__name__ + "()"
        return joined("o", kind.__name__, number, [word("s"), word("t", "", printed)])

    def collection(self, value: Any, depth: int, described: bool) -> str:
        name = type(value).__name__
        if isinstance(value, dict):
            return joined("m", name, "", self.pairs(value.items(), depth, described))
        if isinstance(value, tuple):
            return joined("r", name, "", self.pairs([("", item) for item in value], depth, described))
        items = [self.encode(item, depth + 1, described) for item in value]
        return joined("l", name, "", items if name == "list" else sorted(items))


def decode(words: Iterator[str], objects: List[Any], described: bool = False) -> Any:
    first = next(words)
    kind, (name, text, count) = first[0], first[1:].split(".")
    name, text = bytes.fromhex(name).decode(), bytes.fromhex(text).decode("utf-8", "surrogatepass")
    items = [decode(words, objects, described or kind == "o") for _ in range(int(count))]
    fields = zip(items[::2], items[1::2])
    if described or kind == "n":
        return None
    if kind == "o":
        return objects[int(text)]
    if kind == "r":
        return dataclasses.replace(objects[int(text)], **dict(fields)) if text else tuple(items[1::2])
    if kind == "m":
        return Keywords(fields) if name == "Keywords" else dict(fields)
    if kind == "l":
        return LISTS.get(name, list)(items)
    readers: Dict[str, Callable[[str], Any]] = {"bool": "true".__eq__, "int": int, "float": float, "bytes": lambda text: text.encode("latin-1")}
    return readers.get(name, str)(text)


def copied(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except Exception:
        return value


def finished(result: Any) -> Any:
    """Run a generator or a coroutine, as its caller would."""
    if inspect.iscoroutine(result):
        try:
            result.send(None)
        except StopIteration as stop:
            return stop.value
        result.close()
        return Stuck
    if isinstance(result, (types.GeneratorType, map, filter, zip)):
        return list(itertools.islice(result, MAX_ITEMS))
    return result


def interrupt(*_: Any) -> None:
    raise Stuck()


class Replay:
    def __init__(self) -> None:
        self.log = _open(LOG, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        plan = _open(PLAN, os.O_RDONLY)
        lines = b"".join(iter(lambda: _read(plan, 1 << 20), b"")).decode().splitlines()
        self.allowed = int(lines[0]) / 1000
        self.inputs: Dict[str, List[Tuple[str, str]]] = {}
        for anchor, number, arguments in (line.split("\t") for line in lines[1:]):
            self.inputs.setdefault(anchor, []).append((number, arguments))
        self.only_records = not self.inputs
        self.left = collections.Counter(int(anchor.split()[0]) for anchor, inputs in self.inputs.items() for _ in inputs)
        self.calls: Dict[str, int] = {}
        self.spent: Dict[int, float] = {}
        self.busy, self.steps, self.last = False, 0, -1
        self.path: Set[int] = set()

    def write(self, *fields: Any) -> None:
        _write(self.log, ("\t".join(map(str, fields)) + "\n").encode())

    def count(self, key: str) -> int:
        self.calls[key] = self.calls.get(key, 0) + 1
        return self.calls[key]

    def step(self, statement: int) -> None:
        if self.busy:
            self.steps, self.last = self.steps + 1, statement
            self.path.add(statement)
            if self.steps > MAX_STEPS:
                raise Stuck()

    def watch(self, number: int) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            def plain(*args: Any, **kwargs: Any) -> Any:
                self.enter(number, function, args, kwargs)
                return function(*args, **kwargs)

            async def waiting(*args: Any, **kwargs: Any) -> Any:
                return await plain(*args, **kwargs)

            return functools.wraps(function)(waiting if inspect.iscoroutinefunction(function) else plain)

        return decorate

    def enter(self, number: int, function: Any, args: Any, kwargs: Any) -> None:
        if not self.only_records and not self.left[number]:
            return
        place, _, name = _environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0].partition("::")
        if self.busy or self.count("{} {} {}".format(number, place, name)) > (20 if name else 300):
            return
        self.busy, self.steps = True, 0
        try:
            encoder = Encoder()
            arguments = encoder.encode([*args, Keywords(kwargs)] if kwargs else list(args))
            shape = " ".join([place, name] + [type(value).__name__ for value in encoder.objects])
            anchor = "{}#{}".format(shape.encode().hex(), self.count("{} {}".format(number, shape)))
            self.write("seed", number, place, name.partition("[")[0], anchor, arguments)
            for key in ("*", anchor):
                self.make_all(number, function, self.inputs.pop("{} {}".format(number, key), []), encoder.objects)
        except (Exception, Stuck):
            pass  # An argument cannot be looked at, and the test must go on.
        finally:
            self.busy = False

    def make_all(self, number: int, function: Any, inputs: List[Tuple[str, str]], objects: List[Any]) -> None:
        self.left[number] -= len(inputs)
        for input_number, arguments in inputs:
            started = _clock()
            if self.spent.get(number, 0) > self.allowed:
                return
            self.write("start", input_number)
            self.steps = 0
            try:
                ending, *rest = self.make(function, decode(iter(arguments.split()), [copied(value) for value in objects]))
                self.write(ending, input_number, *rest)
            except (Exception, Stuck):
                self.write("unmade", input_number)
            self.spent[number] = self.spent.get(number, 0) + _clock() - started

    def make(self, function: Any, values: List[Any]) -> List[Any]:
        before = Encoder().encode(values)
        args, kwargs = (values[:-1], values[-1]) if values and type(values[-1]) is Keywords else (values, {})
        self.steps, self.last, self.path = 0, -1, set()
        ending, error, result = "returned", word("n"), None
        try:
            result = self.bounded(lambda: finished(function(*args, **kwargs)))
        except Stuck:
            ending = "hung"
        except BaseException as thrown:
            ending, error = "threw", word("e", type(thrown).__name__, str(thrown)[:MAX_TEXT])
        trace = [self.steps, self.last, ",".join(map(str, sorted(self.path)))]
        self.steps = 0
        outcome = Encoder(MAX_RESULT_DEPTH).encode(result) if ending == "returned" else error
        return ["unmade" if result is Stuck else ending, *trace, before, outcome, Encoder().encode(values)]

    def bounded(self, call: Callable[[], Any]) -> Any:
        try:
            handler = signal.signal(signal.SIGALRM, interrupt)
        except ValueError:  # Only the main thread can be interrupted.
            return call()
        timer = signal.setitimer(signal.ITIMER_REAL, MAX_SECONDS)
        try:
            return call()
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler)
