"""The text is the article under the headline, all of it, wherever the page keeps it."""

import json

import pytest

from tests.support.markup import LINES, OTHER, TEXT, TITLED, page, paragraphs, read

HEADLINE = "<h1>Norvik buys a mill</h1>"
LONGER = [f"{OTHER} It was the {n}th such day." for n in range(4, 20)]
SAME_SUBJECT = [
    f"Norvik buys pulp for its mill from {n} forests, and has done so for years." for n in range(20)
]


@pytest.mark.parametrize(
    "neighbour",
    [
        f"<article><h1>Results disappoint</h1>{paragraphs(LONGER)}</article>",
        f"<article><h2>Where the pulp comes from</h2>{paragraphs(SAME_SUBJECT)}</article>",
        f"<div><h1>Where the pulp comes from</h1><div>{paragraphs(SAME_SUBJECT)}</div></div>",
        "<div>" + "".join(f"<div><img src=a.jpg><p>{line}</p></div>" for line in LONGER) + "</div>",
        "<div>"
        + "".join(f"<div><h3><a href=/b>Results</a></h3><p>{line}</p></div>" for line in LONGER)
        + "</div>",
    ],
    ids=["next story", "next on the subject", "in a div", "slideshow", "teasers"],
)
@pytest.mark.parametrize("tag", ["article", "div"])
def test_a_longer_neighbour_does_not_replace_it(neighbour, tag):
    if tag == "div" and "<h2>" in neighbour:
        neighbour = neighbour.replace("h2>", "h1>")
    assert (
        read(f"{TITLED}<main><{tag}>{HEADLINE}{paragraphs(LINES)}</{tag}>{neighbour * 2}</main>").text == TEXT
    )


def test_a_summary_above_a_long_body_does_not_replace_it():
    summary = f"<article>{HEADLINE}<p class=standfirst>{LINES[0]} {LINES[1]}</p></article>"
    found = read(f"{TITLED}{summary}<div>{paragraphs(SAME_SUBJECT)}</div>")
    assert found.text.splitlines() == [f"{LINES[0]} {LINES[1]}", *SAME_SUBJECT]


@pytest.mark.parametrize(
    ("head", "markup", "kept"),
    [
        ("", "<div class=article-dek>{}</div>", True),
        ("", "<h2>{}</h2>", True),
        (f"<meta name=description content='{OTHER}'>", "<div>{}</div>", True),
        ("", "<div>{}</div>", False),
    ],
)
def test_a_standfirst_is_known_by_its_name_its_place_or_the_description(head, markup, kept):
    top = f"<header>{HEADLINE}{markup.format(OTHER)}<p>By Ann Lee</p></header>"
    found = read(f"{TITLED}{head}{top}<div><div>{paragraphs(SAME_SUBJECT)}</div></div>")
    assert found.text.splitlines() == [OTHER] * kept + SAME_SUBJECT


@pytest.mark.parametrize(
    ("title", "post"),
    [
        (
            "Norvik buys a mill",
            "<li><article><time>9:00</time><div class=post-body><p>{}</p></div></article>",
        ),
        ("Norvik buys a mill", "<article><h2><a href=#p>Update</a></h2><time>9:00</time><p>{}</p></article>"),
        ("Norvik buys a mill – live", "<article><p>{}</p></article>"),
    ],
)
def test_a_live_report_keeps_every_post(title, post):
    found = read(
        f"<title>{title}</title><article><h1>{title}</h1><div>{''.join(map(post.format, LINES))}</div>"
    )
    assert [line for line in found.text.splitlines() if len(line) > 10] == LINES


def test_unnamed_comments_are_no_live_report():
    comments = "".join(f"<article><time>9:00</time><p>{line}</p></article>" for line in LONGER)
    assert read(page(story=f"{paragraphs(LINES)}</div><div>{comments}")).text == TEXT


def rich_text(line):
    return {
        "type": "paragraph",
        "children": [{"type": "text", "text": part} for part in (line[:9], line[9:])],
    }


@pytest.mark.parametrize(
    "body",
    [
        paragraphs(LINES),
        TEXT,
        [*map(rich_text, LINES), {"type": "image", "text": OTHER}],
        [{"type": "text", "content": line} for line in LINES],
    ],
    ids=["markup", "plain", "rich text", "blocks"],
)
@pytest.mark.parametrize("script", ["<script id=__NEXT_DATA__ type=application/json>", "<script>window.S = "])
def test_a_body_in_a_scripts_data_is_read_and_not_another_story(script, body):
    stories = [
        {"title": "Results", "body": paragraphs(LONGER)},
        {"title": "Norvik buys a mill", "body": body},
    ]
    assert read(f"{TITLED}<div id=app></div>{script}{json.dumps({'props': stories})}</script>").text == TEXT


def test_a_body_for_readers_without_scripts_is_read():
    assert read(f"{TITLED}<body>{HEADLINE}<noscript><div>{paragraphs(LINES)}</div></noscript>").text == TEXT


def test_an_empty_shell_has_no_text():
    assert read(f"{TITLED}<div>Menu</div><div>Search</div><div id=app></div>").text == ""


def test_a_longer_part_that_strays_from_the_headline_is_still_the_articles():
    story = "".join(f"<div class=part>{paragraphs(part)}</div><hr>" for part in (LINES, LONGER))
    assert read(page(story=story)).text.splitlines() == LINES + LONGER


def test_the_summary_of_a_live_report_does_not_replace_its_posts():
    summary = f"<article><h1>Norvik buys a mill: live updates</h1>{paragraphs(LINES)}</article>"
    posts = "".join(f"<div class=post><p>{line}</p></div>" for line in LONGER)
    assert set(LONGER) <= set(read(f"{summary}<div>{posts}</div>").text.splitlines())
