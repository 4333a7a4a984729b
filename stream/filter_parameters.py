"""The filter's parameters with their help. It imports nothing, so that `--help` starts quickly."""

PARAMETERS = {
    "q": 'Words: "exact", OR, -excluded, (brackets).',
    "sector": "Any of these sectors, by id or name, with commas.",
    "company": "Any of these companies or their subsidiaries, by id, name or ticker, with commas.",
    "activity": "Such as layoff, or layoff,closure. A company that is given must be a party to it.",
    "role": "The company's role in the activity, such as buyer.",
    "status": "The activity's (possible, announced, abandoned) or the article's (such as no_sector).",
    "country": "A code or a name, such as SE, or SE,NO for either.",
    "feed": "Any of these feeds, by id or name, with commas.",
    "publisher": "A host, such as example.com.",
    "about": "Only articles about the company or the words, not those that merely mention them.",
    "first": "Only the first article of each story.",
    "since": "Such as 2026-05-04, or 7d for seven days ago.",
    "until": "Like since. A date includes its whole day.",
    "watch": "The name of a watch, whose filter applies as well.",
}
#: These are on or off.
FLAGS = ("about", "first")
#: These take a list with commas, which means any of its values.
LISTS = ("sector", "company", "activity", "role", "status", "country", "feed", "publisher")
