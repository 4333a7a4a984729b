"""Whether an article is a copy of one already sent, a newer version of it, or another under its link.

Each test looks at the entries first, so that a page is read only when its text decides.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import unescape

from stream.feeds.identity.drafts import WHOLE_TEXT, ArticleDigest, Draft, hashes, unpacked
from stream.feeds.identity.window import EntryDigest, is_later
from stream.feeds.pages.runs import prose

#: A live blog changes at every poll, and some feeds change an entry that has not.
MOST_REVISIONS = 10
_MOST_VAIN_LOOKS = 3
#: With fewer characters, a page says nothing.
_SOME_TEXT = 100
#: Fewer of a headline's words may be in any text by chance.
_TELLING_WORDS = 4


class Sent(Struct, frozen=True, array_like=True):
    """What was last published for a link."""

    id: str
    feed: str
    first_seen: datetime | None
    backfill: bool
    digest: ArticleDigest
    version: int = 0
    revisions: int = 0
    #: Edits of the entry, in a row, after which the text was the same.
    vain_looks: int = 0


def is_copy(sent: Sent, draft: Draft, same_entry: bool, still_listed: Callable[[], bool]) -> bool:
    """Of an article with a mark in common. `still_listed` tells whether that one is still in its feed."""
    old, new, same_feed = sent.digest.entry, draft.entry_digest, draft.feed == sent.feed
    same_headline, same_summary = old.headline == new.headline, old.text == new.text
    if _are_apart(old, new):
        # A daily programme's page has one text, and only its entry is new.
        if not (same_summary and new.text) or (same_feed and still_listed()):
            return False
    elif not _is_related(sent.digest, draft):
        return False
    # Papers that share a site print one agency's text under headlines of their own.
    if not (same_headline or old.guid == new.guid != "" or (same_feed and not still_listed())):
        return False
    runs = _comparable_runs(sent.digest, draft)
    size = sum(map(len, runs))
    # Notices on one template may differ only in a table's figures.
    details = runs if same_entry or size >= 0.9 * sum(map(len, draft.own_runs)) else draft.own_runs
    if runs and not _holds(unpacked(sent.digest.runs), hashes(details)):
        return False
    if size < _SOME_TEXT or draft.is_summary:  # A headline and a summary may recur within one feed.
        return same_entry and not same_feed
    if same_headline and old.published == new.published and (same_summary or size >= WHOLE_TEXT):
        return True
    return size >= WHOLE_TEXT and _bears_out_headline(draft, same_headline, same_summary)


def is_same_page(sent: Sent, draft: Draft) -> bool:
    """Of an article with the same canonical address, which some sites give to all their pages."""
    old = sent.digest
    if _are_apart(old.entry, draft.entry_digest) or not _is_related(old, draft):
        return False
    if not _comparable_runs(old, draft):
        return old.entry.headline == draft.entry_digest.headline
    return _share_kept(old, draft) >= 0.8


def deserves_a_look(sent: Sent, feed: str, entry_digest: EntryDigest) -> bool:
    """Whether an entry with a known link may stand for a newer version, or for another article."""
    old = sent.digest.entry
    may_revise = sent.revisions < MOST_REVISIONS and sent.vain_looks < _MOST_VAIN_LOOKS
    if feed != sent.feed:
        return may_revise and is_later(old, entry_digest)
    return (
        is_later(old, entry_digest)
        or entry_digest.headline != old.headline
        or (may_revise and entry_digest.differs_from(old))
    )


def is_another(sent: Sent, draft: Draft) -> bool:
    """Whether the link has been given to a new article."""
    old, new = sent.digest, draft.entry_digest
    later, retitled = is_later(old.entry, new), old.entry.headline != new.headline
    reissued = later or old.entry.guid != new.guid
    unrelated = not _is_related(old, draft)
    comparable = bool(_comparable_runs(old, draft))
    kept = comparable and _share_kept(old, draft) > 0.5
    if draft.feed != sent.feed:  # Each feed has its own headline, date and GUID for one article.
        return unrelated and later and draft.from_page and comparable and not kept
    if old.is_stub:
        return unrelated and reissued
    # With no GUID to say so, only the headline shows that it is meant as the same item.
    replaced = reissued or (unrelated and not new.guid)
    if not comparable:
        return (later and retitled) or (unrelated and replaced)
    if kept:
        return later and retitled and not draft.from_page
    # Any edit changes the whole of a summary, and some feeds give each edit a new GUID.
    return replaced and (later or unrelated or not draft.is_summary)


def is_newer(sent: Sent, draft: Draft) -> bool:
    """Whether the page has arrived or its text has changed. A summary never replaces a page."""
    old = sent.digest
    if draft.feed != sent.feed or _revisions(sent, draft) >= MOST_REVISIONS or not draft.own_runs:
        return False
    if old.from_page != draft.from_page:
        return draft.from_page
    before, now = unpacked(old.runs), tuple(hashes(draft.own_runs))
    return before != now if old.is_exact else not _holds(before, now)


def unchanged(sent: Sent, draft: Draft) -> Sent:
    """What to remember after a look that found nothing new."""
    digest = replace(sent.digest, entry=draft.entry_digest) if draft.feed == sent.feed else sent.digest
    return replace(
        sent, digest=digest, vain_looks=sent.vain_looks + (draft.entry_digest != sent.digest.entry)
    )


def revised(sent: Sent, draft: Draft, now: float) -> Sent:
    # The version is a time, so that it still rises after the home has been restored from a backup.
    version = max(sent.version + 1, int(now))
    return replace(
        sent, digest=draft.digest, version=version, revisions=_revisions(sent, draft) + 1, vain_looks=0
    )


def _revisions(sent: Sent, draft: Draft) -> int:
    """The count starts again with a later date, or a page that is rewritten daily would fall silent."""
    return 0 if is_later(sent.digest.entry, draft.entry_digest) else sent.revisions


def _comparable_runs(old: ArticleDigest, draft: Draft) -> list[str]:
    """Those of the draft's own runs that the digest would hold. None, if that is less than half its text."""
    if old.from_page != draft.from_page:
        return []
    own, in_page = draft.own_runs, set(draft.runs)
    runs = own if old.is_exact else [run for run in own if run in in_page]
    return runs if 2 * sum(map(len, runs)) >= sum(map(len, own)) else []


def _share_kept(old: ArticleDigest, draft: Draft) -> float:
    """Of the shorter article's prose. What else the new page shows was no part of the old article either."""
    now = set(_telling(hashes(draft.own_runs)))
    furniture = set(hashes(prose(draft.runs))) - now
    return _overlap(set(_telling(unpacked(old.runs))) - furniture, now)


def _bears_out_headline(draft: Draft, same_headline: bool, same_summary: bool) -> bool:
    """Then the text is the article, and not what the site shows on every page."""
    text, words = unescape(" ".join(draft.own_runs)).casefold(), draft.headline_words
    absent = [word for word in words if word.removesuffix("s") not in text]
    # Headlines have verbs of their own, such as "urge". Half will do where the entries say the same too.
    if same_headline and same_summary and len(words) - len(absent) >= max(len(absent), _TELLING_WORDS):
        return True
    numbers_agree = same_headline or not any(map(str.isdigit, absent))
    return bool(words) and len(absent) <= len(words) / 4 and numbers_agree


def _are_apart(one: EntryDigest, other: EntryDigest) -> bool:
    return is_later(one, other) or is_later(other, one)


def _is_related(old: ArticleDigest, draft: Draft) -> bool:
    if old.entry.headline == draft.entry_digest.headline:
        return True
    return _overlap(set(unpacked(old.headline)), set(hashes(draft.headline_words))) >= 1 / 3


def _telling(runs: Sequence[int]) -> list[int]:
    """The prose, if there is any. Unrelated articles share bylines and labels."""
    return [run for run in runs if run % 2] or list(runs)


def _holds(whole: Iterable[int], parts: Iterable[int]) -> bool:
    """In the same order, so that a chance match of two bytes elsewhere does not count."""
    rest = iter(whole)
    return all(part in rest for part in parts)


def _overlap(one: set[int], other: set[int]) -> float:
    """The share of the smaller set that is in both."""
    return len(one & other) / min(len(one), len(other)) if one and other else 0.0
