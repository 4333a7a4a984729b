"""From feed addresses to records on the articles topic.

An entry passes through these files, in this order:

    daemon      decides when its feed is polled
    poller      polls the feed, with `reading` to fetch and parse it
    candidates  makes articles of the entries that are new or edited
    downloads   gets each article's pages, and tries again if need be
    ledger      moves the article to the topic, unless `identity` knows it already

The operator's side is `subscribe`, `lists` and `check`, over the stored `subscriptions`.
"""
