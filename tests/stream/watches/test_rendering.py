from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from stream.watches.digest import Digest, item_of, sections_of
from stream.watches.rendering import as_chat, as_html, as_markdown
from tests.support.events import event


@given(
    st.lists(st.sampled_from([*"ab1.-+ *_`[]()<>#!&|~\\$:@\"'", "&amp;", "<b>", "http://x.y"]), min_size=1)
)
def test_a_headline_reads_the_same_in_every_form(pieces):
    headline = "".join(pieces).strip() or "a"
    item = item_of("a", [event("a", title=headline, url=f"https://example.com/{headline}")])
    digest = Digest("Title", "", sections_of([("Heading", item)]))
    for page in as_html(digest), MarkdownIt().render(as_markdown(digest)):
        link, source = BeautifulSoup(page, "lxml").find_all("a")
        assert link.get_text() == headline and not link.find_all()
        assert link["href"] == source["href"] and link["href"].startswith("https://example.com/")
    assert not set("@<>*[]`|") & set("".join(as_chat(digest, 1000)))


def test_a_chat_message_holds_whole_stories_and_counts_the_rest():
    items = [("", item_of(str(n), [event(str(n))])) for n in range(50)]
    title, body = as_chat(Digest("Title", "", sections_of(items), 5), 300)
    assert len(title + body) <= 300
    assert body.endswith(f"And {55 - body.count('•')} more.")
