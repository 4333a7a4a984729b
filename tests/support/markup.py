"""An article, and the page around it."""

from stream.extract import extract_page

URL = "https://www.example.com/business/norvik-buys-mill"
LINES = [
    "Norvik Paper said on Monday that it would buy a pulp mill in Finland for 400 million euros.",
    "The company expects the deal to close in the spring, once regulators have approved it.",
    "Its shares rose four per cent, and analysts said that the price was lower than they had feared.",
    "The mill employs 600 people and has been for sale since its owner’s collapse last year.",
]
TEXT = "\n".join(LINES)
TITLED = "<title>Norvik buys a mill</title>"
OTHER = "Quarry Bank and Helix Motors both reported results that disappointed their investors today."


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def page(*, head="", within="", before="", after="", story=None):
    story = story or paragraphs(LINES[:2]) + within + paragraphs(LINES[2:])
    return (
        f"<!doctype html><html><head><title>Norvik buys a mill | The Example</title>{head}</head><body>"
        f"<nav><a href=/>Home</a></nav>{before}<article><h1>Norvik buys a mill</h1>"
        f"<div>{story}</div></article>"
        f"{after}<footer><p>{OTHER}</p></footer></body></html>"
    )


def read(html, url=URL):
    return extract_page(html.encode(), url=url)
