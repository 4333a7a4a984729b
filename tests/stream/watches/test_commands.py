from tests.support.command import json_lines, sectorwire
from tests.support.kafka import environment
from tests.support.watches import Home, Receiver
from tests.support.web import Site, rss

PORTFOLIO = (
    "Holdings at 31 May\n\nName;Ticker;Weight\nTesco;;0,4\n;MSFT;0,3\nCash;;0\nBrindle Oak;;0,2\n;ZZZQ9;0,1\n"
)
NEWS = {
    "tesco": "Tesco to cut 400 jobs at its head office",
    "private": "Brindle Oak wins praise from its customers",
    "other": "Unilever raises its forecast",
}


def test_a_portfolio_leads_to_alerts_a_topic_and_a_briefing(backend, tmp_path):
    env = {"env": environment(backend)}
    (file := tmp_path / "portfolio.csv").write_text(PORTFOLIO)
    with Site() as site, Receiver() as receiver:
        [added] = json_lines(
            "watch", "add", "held", "--companies", file, "--to", receiver.url, "--backfill", **env
        )
        assert [row["outcome"] for row in added["rows"]] == ["known", "known", "skipped", "new", "unmatched"]
        assert added["secret"].startswith("whsec_")
        items = [
            {"link": site.url(f"/{id}"), "title": title, "description": title} for id, title in NEWS.items()
        ]
        sectorwire("run", "--once", site.serve("/feed", rss(items)), **env)
        assert sorted(body["matched"] for body in receiver.accepted) == [["Brindle Oak"], ["Tesco"]]
        assert receiver.accepted == Home(backend).records("held")
        assert "sent" in sectorwire("watch", "test", "held", **env).stdout
        assert receiver.accepted[-1]["event"]["title"].startswith("Test: ")
    assert len(json_lines("export", "--watch", "held", **env)) == 2
    text = sectorwire("briefing", **env).stdout
    assert "## Tesco" in text and "## Brindle Oak" in text and "Unilever" not in text
    shown = "".join(sectorwire("watch", *command, **env).stdout for command in (["list"], ["show", "held"]))
    assert "2 delivered" in shown and "TopSecretToken" not in shown and added["secret"] not in shown


def test_mistakes_are_named_and_save_nothing():
    for arguments, cause in [
        (["add", "one", "--company", "Tescco"], "Tesco"),
        (["add", "one", "--to", "me@example.com"], "mailtos://"),
        (["add", "one", "--until", "2020-01-01"], "period is over"),
        (["add", "one", "--feed", "Moter News", "--dry-run"], "no feed Moter News"),
        (["remove", "one"], "there is no watch one"),
    ]:
        done = sectorwire("watch", *arguments, check=False)
        assert done.returncode == 1 and cause in done.stderr, done.stderr
    [previewed] = json_lines("watch", "add", "theme", "--search", "tariffs", "--dry-run")
    assert previewed["count"] == {"articles": 0, "exact": True}
    assert json_lines("watch", "list") == []
