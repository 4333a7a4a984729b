"""The filter's options, which `export`, `tail` and `watch add` share."""

import functools
import inspect
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stream.cli.options import chosen_model
from stream.terminal import printable

if TYPE_CHECKING:
    from stream.archive import Archive
    from stream.archive.filter import Filter
    from stream.settings import Settings

#: Each parameter of an address, with a value.
Pairs = list[tuple[str, str]]

#: A flag has no metavar.
_OPTIONS = {
    "search": ("WORDS", 'Words: "exact", OR, -excluded, (brackets).'),
    "sector": ("ID,…", "Any of these sectors, by id or name."),
    "company": ("NAME,…", "Any of these companies or their subsidiaries, by id, name or ticker."),
    "activity": ("TYPE,…", "Such as layoff,closure. A --company must be a party to it."),
    "role": ("ROLE,…", "The company's role in the activity, such as buyer."),
    "status": ("STATUS,…", "The activity's (possible, announced, abandoned) or the article's."),
    "country": ("CODE,…", "Such as SE,NO."),
    "feed": ("NAME,…", "Any of these feeds, by id or name."),
    "publisher": ("HOST,…", "Such as example.com."),
    "about": (None, "Only articles about the company or the words, not mere mentions."),
    "first": (None, "Only the first article of each story."),
    "since": ("TIME", "Such as 2026-05-04, or 7d for seven days ago."),
    "until": ("TIME", "A date includes its whole day."),
    "watch": ("NAME", "The articles of this watch."),
}
_LISTS = [name for name, (metavar, _) in _OPTIONS.items() if metavar and metavar.endswith("…")]


def with_filter(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's parameter `filters` by the options. It goes under `with_settings`."""

    @functools.wraps(command)
    def run(*settings: Any, **arguments: Any) -> None:
        filters = []
        for name in _OPTIONS:
            given = arguments.pop(name)
            values = ["1"] if given is True else given or []
            filters += [("q" if name == "search" else name, value) for value in values]
        command(*settings, filters=filters, **arguments)

    parameters = [own for own in inspect.signature(command).parameters.values() if own.name != "filters"]
    for name, (metavar, help) in _OPTIONS.items():
        option = typer.Option(f"--{name}", metavar=metavar, help=help)
        kind = Annotated[list[str] | None, option] if metavar else Annotated[bool, option]
        default = None if metavar else False
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        )
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def chosen_filter(settings: "Settings", archive: "Archive", filters: Pairs) -> "Filter":
    from stream.archive.parsing import read_filter

    def watched(name: str) -> "Filter":
        from stream.watches.store import Watches

        with Watches(settings.home) as watches:
            return watches.get(name).filter

    filter = read_filter(archive, filters, functools.cache(lambda: chosen_model(settings, None)), watched)
    for name in _LISTS:
        if len(values := [value for own, value in filters if own == name]) > 1:
            advice = f"for any of them, write --{name} {shlex.quote(','.join(values))}"
            typer.echo(printable(f"sectorwire: an article must have every --{name}; {advice}"), err=True)
    return filter
