import pytest

from stream.extract import extract_page

NEWS = "<p>Norvik Paper said on Monday that it would buy a pulp mill in Finland for 400 million euros.</p>"


@pytest.mark.parametrize(
    "html",
    [
        "<title>Just a moment...</title><p>example.com</p>",
        "<title>Page not found | The Example</title><p>Try the search box, or go back to the home page.</p>",
        "<title>404 - Not Found</title>",
        "<p>Sorry, the page you are looking for has moved or never existed.</p>",
        "<p>Please verify that you are a human before going on.</p>",
        "<p>We've detected unusual activity from your computer network.</p>",
        "<noscript><p>You need to enable JavaScript to run this app.</p></noscript><div id=root></div>",
        "<div class=cookie-consent><p>We and our partners use cookies to measure our audience.</p>"
        "<p>You can change your choices at any time in the privacy settings.</p></div>",
        f"<h1>Norvik buys a mill</h1><div>{NEWS}<p>Subscribe now to continue reading.</p></div>",
        f"<h1>Norvik buys a mill</h1><div>{NEWS}<div>This article is for subscribers only.</div></div>",
        f"<h1>Norvik buys a mill</h1><div>{NEWS}<p>Choose your plan and read all of our reporting today.</p>"
        "<p>Digital, £12 a month, with the app and every newsletter.</p><p>Print, £30/month.</p></div>",
        f"<h1>Norvik buys a mill</h1><div>{NEWS}<p>It…This article is for subscribers only.</p></div>",
        f"<h1>Norvik buys a mill</h1><div>{NEWS}<p>[Sign in to view the rest of this report]</p></div>",
        "<p>You are being redirected to our partner's site.</p>",
        "<div id=app>Loading…</div>",
        "<h1>Welcome back</h1><p>You must be logged in to see this page.</p>",
    ],
    ids=lambda html: html[-40:],
)
def test_a_wall_is_recognised(html):
    assert extract_page(html.encode()).wall


@pytest.mark.parametrize(
    "html",
    [
        "",
        NEWS,
        f"<div>{NEWS * 15}<p>Subscribe now to continue reading.</p></div>",
        f"<div id=consent><p>We use cookies to improve your visit.</p></div><h1>Mill</h1><div>{NEWS}</div>",
        f"<noscript>Please enable JavaScript.</noscript>{NEWS}",
        f"<title>404 jobs to go at Norvik</title>{NEWS}",
        "<p>The firm was fined because its cookie settings had no button to reject all tracking.</p>",
        "<p>Readers of the Courier must now subscribe to read more than five articles, its owner said.</p>",
        "<p>The standard plan rises to $18 a month, and viewers can still cancel any time, Flixo said.</p>"
        "<p>The plan with advertisements will cost $8 per month from January.</p>",
        "<p>The bakery said: “We use only butter in our cookies, and you can taste it.”</p>",
        "<p>The update will enable JavaScript developers to build phone apps, the company said.</p>",
    ],
    ids=lambda html: html[-40:],
)
def test_an_article_is_no_wall(html):
    assert not extract_page(html.encode()).wall
