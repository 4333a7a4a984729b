"""Templates, and the small pieces of wording and drawing that they use."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, urlencode
from zlib import crc32

import jinja2
from aiohttp import web

from classifier.places import country_names
from classifier.results import CompanyTag, SectorTag
from stream.archive.facets import SALIENT
from stream.archive.keys import time_of
from stream.records.event import Event
from stream.records.statement import statement
from stream.terminal import counted
from stream.watches.digest import source_name, web_link

FOLDER = Path(__file__).parent
_HUES = 10
_LONGEST_HEADLINE = 240
_STAGES = {
    "rote": "the known sectors of the companies and kinds of company that it names",
    "svm": "a classifier (support vector machine) that has learned a weight for each word",
    "lexicon": "terms that are typical of the sector",
    "source": "what its feed, section or category is usually about",
    "subject": "the sectors that you taught for the company that it is about",
    "labels": "a classifier that has learned from your labels",
    "operator": "your table of companies",
    "stream": "a classifier that has learned from your feeds",
    "correction": "a person chose or confirmed it",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(template: str, status: int = 200, /, **values: object) -> web.Response:
    text = _NOT_IN_XML.sub(" ", templates().get_template(template).render(values))
    kind = "application/atom+xml" if template.endswith(".xml") else "text/html"
    return web.Response(text=text, status=status, content_type=kind)


def redirect(target: str) -> web.Response:
    return web.Response(status=303, headers={"Location": local(target)})


def local(target: str) -> str:
    """A place to go next that cannot be on another site."""
    return target if re.fullmatch(r"/(?![/\\])[!-~]*", target) else "/"


def path(section: str, id: str) -> str:
    return f"/{section}/{quote(id, safe='')}"


def address(base: str, pairs: Iterable[tuple[str, object]] = (), **more: object) -> str:
    query = urlencode([(name, value) for name, value in [*pairs, *more.items()] if value])
    return f"{base}?{query}" if query else base


def headline(event: Event) -> str:
    text = event.title or event.url or event.id
    return text if len(text) <= _LONGEST_HEADLINE else f"{text[:_LONGEST_HEADLINE]}…"


def split_at(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the spans."""
    cuts = [0, *(cut for span in spans for cut in span), len(text)]
    return [(text[start:end], bool(n % 2)) for n, (start, end) in enumerate(pairwise(cuts))]


def stage(name: str) -> tuple[str, str]:
    """Its name as shown, and what it goes by. A name may end in a number, as in `labels-5`."""
    kind = name.partition("-")[0]
    return "SVM" if kind == "svm" else words(kind), _STAGES.get(kind, "a stage of a model that you trained")


def ago(moment: datetime) -> str:
    now = datetime.now(UTC)
    minutes = int((now - moment).total_seconds() // 60)
    if minutes < 1:
        return "just now"
    if minutes < 24 * 60:
        return f"{minutes} min ago" if minutes < 60 else f"{minutes // 60} h ago"
    return f"{moment.day} {moment:%b}" + (f" {moment.year}" if now - moment > timedelta(days=180) else "")


def soon(moment: datetime) -> str:
    minutes = round((moment - datetime.now(UTC)).total_seconds() / 60)
    return "now" if minutes < 1 else f"in {minutes} min" if minutes < 100 else f"in {minutes / 60:.0f} h"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def words(id: str) -> str:
    return id.replace("_", " ").replace("-", " ").capitalize()


def country(code: str) -> str:
    return country_names().get(code, code)


def hue(sector: str) -> str:
    """The class that gives a sector its level-I sector's colour."""
    return f"hue{crc32(sector.partition('.')[0].encode(errors='replace')) % _HUES}"


def salient(companies: Sequence[CompanyTag]) -> list[CompanyTag]:
    return sorted((c for c in companies if c.salience >= SALIENT), key=lambda c: -c.salience)


def families(sectors: Sequence[SectorTag]) -> list[tuple[SectorTag, list[SectorTag]]]:
    """Each level-I sector, with its level-II sectors."""
    ids = {sector.id for sector in sectors}
    children = [s for s in sectors if s.level > 1 and s.id.partition(".")[0] in ids]
    parents = [sector for sector in sectors if sector not in children]
    return [(p, [child for child in children if child.id.partition(".")[0] == p.id]) for p in parents]


def bar_path(series: Sequence[int], least_top: int = 1) -> str:
    """An SVG path of bars, each in a slot 10 wide, in a box 100 high."""
    top = max([least_top, *series])
    return "".join(
        f"M{10 * n + 1} 100v-{max(2, 100 * v / top):.0f}h8V100z" for n, v in enumerate(series) if v
    )


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    used: list[Callable[..., object]] = [ago, bar_path, country, families, headline, hue, web_link, counted]
    used += [salient, sentence, soon, source_name, split_at, stage, time_of, words]
    environment.filters |= {function.__name__: function for function in used}
    environment.tests["day"] = re.compile(r"[1-9]\d{3}-\d\d-\d\d").fullmatch
    environment.filters["number"] = "{:,}".format
    environment.globals |= {"address": address, "path": path, "statement": statement}
    for name in environment.list_templates():
        environment.get_template(name)
    return environment
