"""`model`: list, show and choose the stored models, and the batches of labels behind them."""

from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli.options import Json, with_settings
from stream.cli.verdicts import print_report
from stream.terminal import print_json, print_table

if TYPE_CHECKING:
    from stream.models.store import Entry, ModelStore, Pointer
    from stream.settings import Settings

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="List, show, roll back and pin models.")
app.add_typer(group, name="model")


@group.command("list")
@with_settings
def list_models(settings: "Settings", json: Json = False) -> None:
    """The stored models, newest first."""
    from stream.models.store import STARTER, ModelStore

    store = ModelStore(settings.model_store_url)
    pointer, rows = store.pointer(), []
    for version, entry in [*((entry.version, entry) for entry in store.entries()), (STARTER, None)]:
        if json:
            print_json(_record(version, entry, pointer))
            continue
        figures = entry.verdict.figures if entry and entry.verdict else None
        scores = (figures.anchor_f1, figures.held_out_f1) if figures else (None, None)
        rows.append(
            [
                version,
                _state(version, entry, pointer),
                f"{entry.created.astimezone():%Y-%m-%d %H:%M}" if entry else "",
                *("" if score is None else f"{score:.3f}" for score in scores),
                entry.counts.get("labels", "") if entry else "",
                len(entry.changes.new_companies) if entry and figures else "",
            ]
        )
    if not json:
        print_table(["version", "state", "made", "anchor F1", "held-out F1", "labels", "new companies"], rows)


@group.command()
@with_settings
def show(
    settings: "Settings",
    choice: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="A version or a file. Default: the live model.")
    ] = None,
    json: Json = False,
) -> None:
    """A model's verdict at the gate, its figures, and what it changed."""
    from classifier.starter.cache import starter_model
    from stream.models.store import STARTER, ModelStore, load_model

    store = ModelStore(settings.model_store_url)
    pointer, model = store.pointer(), load_model(settings.model_store_url, choice)
    entry = store.entry(model.version)
    name = STARTER if not entry and model.version == starter_model().version else model.version
    facts = {
        "language": model.language,
        "sectors": len(model.taxonomy),
        "companies": len(model.knowledge.companies),
        "learned_companies": sum(company.source == "learned" for company in model.knowledge.companies),
        "stages": list(model.stages),
    }
    successor = _candidate(store, name, entry) if name == pointer.version else None
    if json:
        candidate = successor and _record(successor.version, successor, pointer)
        print_json(
            _record(name, entry, pointer) | {"version": model.version, **facts, "candidate": candidate}
        )
        return
    rows = [("state", _state(name, entry, pointer))]
    rows += [("made", f"{entry.created.astimezone():%Y-%m-%d %H:%M}"), ("base", entry.base)] if entry else []
    rows += [("is", f"{entry.extends} with the companies of watches")] if entry and entry.extends else []
    rows += [
        (key.replace("_", " "), ", ".join(v) if isinstance(v, list) else str(v)) for key, v in facts.items()
    ]
    print_report(("model", f"{STARTER} ({model.version})" if name == STARTER else name), rows, entry)
    if successor:
        typer.echo()
        print_report(("candidate", successor.version), [], successor)


@group.command()
@with_settings
def use(
    settings: "Settings",
    choice: Annotated[
        str, typer.Argument(metavar="MODEL", help="A version, `starter`, `latest`, `previous` or a file.")
    ],
    pin: Annotated[
        bool | None,
        typer.Option(help="Keep rebuilds from replacing it. Default: yes, except for `latest` and a file."),
    ] = None,
    json: Json = False,
) -> None:
    """Put a model live. A file from `train` also becomes the base of later rebuilds."""
    from stream.rebuild.promotion import put_live

    pointer = put_live(settings, choice, pin)
    if json:
        print_json(pointer)
    elif pointer.pinned:
        typer.echo(
            f"Model {pointer.version} is live and pinned. `sectorwire model use latest` lifts the pin."
        )
    else:
        typer.echo(f"Model {pointer.version} is live, until a rebuild improves on it.")


@group.command()
@with_settings
def history(settings: "Settings", json: Json = False) -> None:
    """The latest rebuilds, newest first, and what each came to."""
    from stream.rebuild.outcome import history

    outcomes = history(settings.home)
    if json:
        for outcome in outcomes:
            print_json(outcome)
        return
    rows = [
        (
            f"{o.started.astimezone():%Y-%m-%d %H:%M}",
            o.result,
            o.version or "",
            o.counts.get("labels", ""),
            o.reason,
        )
        for o in outcomes
    ]
    print_table(["started", "result", "model", "labels", "reason"], rows)


@group.command()
@with_settings
def batches(
    settings: "Settings",
    set_aside: Annotated[
        list[str] | None, typer.Option(metavar="BATCH", help="Leave this batch out of later rebuilds.")
    ] = None,
    restore: Annotated[
        list[str] | None, typer.Option(metavar="BATCH", help="Put this batch before the gate again.")
    ] = None,
    json: Json = False,
) -> None:
    """List the batches of labels, or take one back."""
    from stream.rebuild.batches import decide

    listed = decide(settings.home, set_aside or [], restore or [])
    if json:
        for batch in listed:
            print_json(batch)
        return
    rows = [(batch.batch, batch.source, batch.articles, batch.status, batch.reason) for batch in listed]
    print_table(["batch", "source", "articles", "status", "reason"], rows)


def _candidate(store: "ModelStore", live: str, entry: "Entry | None") -> "Entry | None":
    """The newest model that a rebuild made while this one was live, and did not put live."""
    parents = live, entry and entry.extends
    later = (e for e in store.entries() if e.verdict and (not entry or e.created > entry.created))
    return next((e for e in later if e.parent in parents), None)


def _state(version: str, entry: "Entry | None", pointer: "Pointer") -> str:
    if version == pointer.version:
        return "live, pinned" if pointer.pinned else "live"
    if entry and entry.verdict:
        return "passed" if entry.verdict.passed else "refused"
    return "base" if version == pointer.base else "not in use"


def _record(version: str, entry: "Entry | None", pointer: "Pointer") -> dict[str, object]:
    import msgspec

    live = version == pointer.version
    fields = (
        msgspec.structs.asdict(entry) if entry else {"origin": "starter" if version == "starter" else "file"}
    )
    return {"version": version, "live": live, "pinned": live and pointer.pinned} | fields
