"""Which article an entry stands for, and whether it has been published.

`window` compares a poll with the last one, and gives ids. `memory` compares an article with all that were
sent, by the rules in `versions`, using the digests that `drafts` makes.
"""
