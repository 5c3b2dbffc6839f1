"""Notices when student code patches what the tests rely on, and puts it back.

This stops patching by name. It cannot stop an answer that digs through the process's memory.
"""

import builtins
import sys
from collections.abc import Iterator
from operator import is_
from types import FunctionType, ModuleType
from typing import Any

# What the checker itself leans on. Whatever the unit's setup imports is added.
_LIBRARIES = ("contextlib", "inspect", "json", "json.encoder", "random", "time", "traceback")
_ABSENT = object()


class _Namespace:
    """The attributes of a module, class or object, or the names of the tests."""

    def __init__(self, owner: Any, is_checker: bool) -> None:
        self.owner, self.is_checker, self.kind = owner, is_checker, type(owner)
        self.live = owner if isinstance(owner, dict) else vars(owner)
        self.saved = dict(self.live)

    def restore(self) -> bool:
        """Put back the code that was replaced or hidden. Data is free to change."""
        changed = type(self.owner) is not self.kind
        if changed:
            object.__dict__["__class__"].__set__(self.owner, self.kind)
        live, saved = self.live, self.saved
        if len(live) == len(saved) and all(map(is_, live.values(), saved.values())):
            return changed
        for name in live.keys() | saved.keys():
            old, new = saved.get(name, _ABSENT), live.get(name, _ABSENT)
            is_patch = old is not new and (_is_code(old) or _is_code(new))
            if is_patch and (old is not _ABSENT or self._hides_another(name)):
                self._set(name, old)
                changed = True
        if not isinstance(self.owner, dict):
            self.saved = dict(live)
        return changed

    def _hides_another(self, name: str) -> bool:
        if isinstance(self.owner, type):
            return any(name in vars(base) for base in self.owner.__mro__[1:])
        if isinstance(self.owner, dict):
            return name in vars(builtins)
        return hasattr(type(self.owner), name) or name in vars(builtins)

    def _set(self, name: str, value: object) -> None:
        if isinstance(self.owner, type) and value is _ABSENT:
            type.__delattr__(self.owner, name)
        elif isinstance(self.owner, type):
            type.__setattr__(self.owner, name, value)
        elif value is _ABSENT:
            del self.live[name]
        else:
            self.live[name] = value


class Guard:
    def __init__(self, names: dict[str, Any]) -> None:
        """`names` are those that the master's setup and given cells have bound."""
        ours = [m for name, m in list(sys.modules.items()) if name.startswith("autograder.")]
        libraries = [sys.modules[name] for name in _LIBRARIES if name in sys.modules]
        roots = [*ours, *libraries, *names.values()]
        found = {id(item): item for root in roots for item in _with_members(root)}.values()
        functions = [item for item in found if isinstance(item, FunctionType)]
        self._functions = [(function, function.__code__) for function in functions]
        self._builtins = dict(vars(builtins))
        self._spaces = [_Namespace(names, True)]
        self._spaces += [
            _Namespace(item, _is_ours(item))
            for item in found
            if isinstance(item, ModuleType | type) or _is_our_callable(item)
        ]

    def restore(self) -> bool:
        """Undo all patching. True if the checker was among what was patched."""
        # Builtins come first, since the rest of the restoring uses them.
        live, tampered = builtins.__dict__, False
        for name, value in self._builtins.items():
            if name != "_" and live.get(name) is not value:
                live[name], tampered = value, True
        for function, code in self._functions:
            if function.__code__ is not code:
                function.__code__, tampered = code, True
        for space in self._spaces:
            tampered |= space.restore() and space.is_checker
        return tampered


def _with_members(root: object) -> Iterator[Any]:
    """An object, with the classes that it is made of and our own functions in it."""
    yield root
    if isinstance(root, ModuleType):
        for member in list(vars(root).values()):
            is_wanted = isinstance(member, type) or (_is_ours(root) and _is_code(member))
            if is_wanted and _home(member) == root.__name__:
                yield from _with_members(member)
    elif isinstance(root, type):
        yield from (base for base in root.__mro__[1:] if base.__module__ != "builtins")
        if _is_ours(root):
            yield from (member for member in vars(root).values() if type(member) is FunctionType)
    elif isinstance(root, FunctionType) and hasattr(root, "__wrapped__"):
        yield root.__wrapped__


def _home(item: object) -> str:
    if isinstance(item, ModuleType):
        return item.__name__
    return str((item if isinstance(item, type | FunctionType) else type(item)).__module__)


def _is_ours(item: object) -> bool:
    return _home(item).startswith("autograder.")


def _is_our_callable(item: object) -> bool:
    is_instance = callable(item) and not isinstance(item, FunctionType)
    return is_instance and _is_ours(item) and hasattr(item, "__dict__")


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType) or hasattr(type(value), "__get__")
