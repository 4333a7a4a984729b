"""What the fuzzer and the quick tests share: a parser, what must hold of it, and inputs to start from."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    #: Raises on a fault. It catches the parser's own clear error, and asserts what must hold of a result.
    check: Callable[[bytes], object]
    seeds: tuple[bytes, ...]
    #: Words of the format, for the fuzzer to splice in.
    words: tuple[bytes, ...] = ()


def areas():
    return [module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("targets"))])]


def targets_of(area):
    module = importlib.import_module(f"tests.fuzz.targets.{area}")
    return {f"{area}.{name}": value for name, value in vars(module).items() if isinstance(value, Target)}
