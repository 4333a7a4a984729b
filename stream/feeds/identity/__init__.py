"""Which article an entry stands for, and whether it has been published.

`window` compares a poll with the last one, and gives ids. `memory` compares an article with all that were
sent, by the rules in `versions`, using the digests that `drafts` makes.

    window  the entries that a feed held at its last poll
    mark    a hash by which an article is found again: of its GUID, its headline or its text
    run     a stretch of a page's text between two tags
    look    a download of a page whose article has been published, to see whether it has changed
"""
