"""Every call of the API."""

from stream.archive.keys import END
from stream.archive.query import SYNTAX_HINT
from stream.archive.values import CHOICES
from stream.filter_parameters import FLAGS, PARAMETERS
from stream.web.api import articles, labels, watches
from stream.web.api.call import Call, Parameter, number, text


def _filter_help(name: str) -> str:
    values = f"One or more of: {', '.join(CHOICES[name])}." if name in CHOICES else ""
    return f"{PARAMETERS[name]} {SYNTAX_HINT if name == 'q' else values}".strip()


FILTER = tuple(
    Parameter(name, _filter_help(name), {"type": "boolean" if name in FLAGS else "string"})
    for name in PARAMETERS
)
_FIELDS = text("fields", "The fields of each article to give, with commas between them, instead of all.")
_LIMIT = number("limit", "The most to give.", 1, articles.MOST)
_BEFORE = number("before", "Where the page starts. Take it from `next`.", 1, END)
_CURSOR = number("cursor", "From the last answer, or 0 for all. Without it, you get only a cursor.", 0, END)
_REVISION = number("revision", labels.SEEN, 0, END)
_STORIES = number("limit", "The most to give.", 1, articles.MOST_STORIES)
_BRIEFING = (
    text("watch", "The name of one watch. By default all of them or, if there are none, all the news."),
    text("since", "The start of the period, such as `7d` or `2026-05-04`. By default, `24h`."),
)

CALLS = (
    Call("GET", "/api/articles", articles.search_articles, (*FILTER, _FIELDS, _LIMIT, _BEFORE)),
    Call("GET", "/api/articles/{id}", articles.get_article, (_FIELDS,)),
    Call("GET", "/api/count", articles.count_articles, FILTER),
    Call("GET", "/api/changes", articles.list_changes, (_CURSOR, *FILTER, _FIELDS, _LIMIT)),
    Call("GET", "/api/stories", articles.list_stories, (*FILTER, _FIELDS, _STORIES, _BEFORE)),
    Call("GET", "/api/stories/{id}", articles.get_story, (_FIELDS,)),
    Call("GET", "/api/companies", articles.find_companies, (text("q", "A name or a ticker."), _LIMIT)),
    Call("PUT", "/api/articles/{id}/sectors", labels.correct_sectors),
    Call("DELETE", "/api/articles/{id}/sectors", labels.revert_sectors, (_REVISION,)),
    Call("POST", "/api/articles/{id}/undo", labels.undo_correction, (_REVISION,)),
    Call("GET", "/api/labels", labels.list_labels, (_LIMIT, _BEFORE)),
    Call("GET", "/api/watches", watches.list_watches),
    Call("POST", "/api/watches", watches.add_watch),
    Call("POST", "/api/watch-preview", watches.preview_watch),
    Call("GET", "/api/watches/{id}", watches.get_watch),
    Call("DELETE", "/api/watches/{id}", watches.remove_watch),
    Call("POST", "/api/watches/{id}/test", watches.try_watch),
    Call("GET", "/api/briefing", watches.get_briefing, _BRIEFING),
)
