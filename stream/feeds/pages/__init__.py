"""From an entry's link to the article's pages. `download.download` is the way in."""
