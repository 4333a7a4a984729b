"""The filter's options, which `export`, `tail` and `watch add` share."""

import functools
import inspect
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stream.cli.options import chosen_model
from stream.filter_parameters import FLAGS, LISTS, PARAMETERS
from stream.terminal import printable

if TYPE_CHECKING:
    from stream.archive import Archive
    from stream.archive.filter import Filter
    from stream.settings import Settings

#: Each parameter of an address, with a value.
Pairs = list[tuple[str, str]]

_OPTIONS = {name: "search" if name == "q" else name for name in PARAMETERS}
_METAVARS = {"q": "WORDS", "since": "TIME", "until": "TIME", "watch": "NAME"} | dict.fromkeys(LISTS, "A,B…")


def with_filter(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's parameter `filters` by the options. It goes under `with_settings`."""

    @functools.wraps(command)
    def run(*settings: Any, **arguments: Any) -> None:
        filters = []
        for name, option in _OPTIONS.items():
            given = arguments.pop(option)
            values = ["1"] if given is True else given or []
            filters += [(name, value) for value in values]
        _note_repeats(filters)
        command(*settings, filters=filters, **arguments)

    parameters = [own for own in inspect.signature(command).parameters.values() if own.name != "filters"]
    for name, option in _OPTIONS.items():
        info = typer.Option(f"--{option}", metavar=_METAVARS.get(name), help=PARAMETERS[name])
        kind = Annotated[bool, info] if name in FLAGS else Annotated[list[str] | None, info]
        default = False if name in FLAGS else None
        parameters.append(
            inspect.Parameter(option, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        )
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def chosen_filter(settings: "Settings", archive: "Archive", filters: Pairs) -> "Filter":
    from stream.watches.filters import read_home_filter

    model = functools.cache(lambda: chosen_model(settings, None))
    return read_home_filter(settings.home, archive, filters, model)


def _note_repeats(filters: Pairs) -> None:
    for name in LISTS:
        if len(values := [value for own, value in filters if own == name]) > 1:
            advice = f"for any of them, write --{name} {shlex.quote(','.join(values))}"
            typer.echo(printable(f"sectorwire: an article must have every --{name}; {advice}"), err=True)
