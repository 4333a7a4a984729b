"""The manual's commands run or at least parse, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from itertools import pairwise, takewhile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_it import MarkdownIt

from stream.cli import build_app

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
#: Where the word stands for a user, an image or a service.
NOT_THE_COMMAND = re.compile(
    r"\b(?:useradd|systemctl|install -d|docker build|secret generic) .*|-u sectorwire"
)


@cache
def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text())


def blocks(page):
    return [(token.info, token.content) for token in tokens(ROOT / page) if token.type == "fence"]


def commands(script):
    """The arguments of each use of the command."""
    for line in NOT_THE_COMMAND.sub("", script.replace("\\\n", " ")).splitlines():
        for match in re.finditer(r"(?:^|[\s(]|bin/)sectorwire (?=[a-z-])", line.partition(" #")[0]):
            words = shlex.shlex(
                re.sub(r"[\[\]]", "", line[match.end() :]), posix=True, punctuation_chars=True
            )
            words.whitespace_split = True
            yield list(takewhile(lambda word: word.strip("();<>|&"), words))


@cache
def whole_command():
    return typer.main.get_command(build_app())


def parse(arguments):
    """Raises for an unknown command or option, and for a missing or surplus argument. Runs nothing."""
    command = whole_command()
    while hasattr(command, "commands") and arguments and not arguments[0].startswith("-"):
        name, *arguments = arguments
        assert name in command.commands, f"there is no command {name}"
        command = command.commands[name]
    given, surplus, _ = command.make_parser(command.context_class(command)).parse_args(list(arguments))
    assert not surplus, f"surplus arguments: {surplus}"
    missing = [
        p.name for p in command.params if p.required and not isinstance(given.get(p.name), str | tuple | list)
    ]
    assert not missing or "--help" in arguments, f"missing: {missing}"


def anchors(path):
    """As GitHub makes them from the headings."""
    found, parsed = set(), tokens(path)
    for opening, heading in pairwise(parsed):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            name = anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            repeats = 0
            while anchor in found:
                repeats += 1
                anchor = f"{name}-{repeats}"
            found.add(anchor)
    return found


def broken_links(path):
    for child in (child for token in tokens(path) for child in token.children or ()):
        link = child.attrs.get("href") or child.attrs.get("src")
        if link and not (parts := urlsplit(link)).scheme:
            target = path.parent / unquote(parts.path) if parts.path else path
            if not target.exists() or (parts.fragment and unquote(parts.fragment) not in anchors(target)):
                yield link


def test_getting_started_runs_as_written(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    runners = {"sh": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    scripts = [(kind, script) for kind, script in blocks("docs/getting-started.md") if kind in runners]
    assert {kind for kind, _ in scripts} == runners.keys()
    for kind, script in scripts:
        done = subprocess.run(
            [*runners[kind], script], cwd=tmp_path, env=environment, input="", capture_output=True, text=True
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, f"{script}\n{done.stderr}"
        assert "automotive" in done.stdout.lower(), script


@pytest.mark.parametrize(
    "arguments",
    [arguments for page in PAGES for _, script in blocks(page) for arguments in commands(script)],
    ids=" ".join,
)
def test_a_documented_command_parses(arguments):
    parse(arguments)


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    assert list(broken_links(ROOT / page)) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("$ sectorwire follow", "no command follow"),
        ("sudo -u sectorwire /opt/bin/sectorwire feeds drop x", "no command drop"),
        ("A=1 sectorwire tail [--sectors ID] | head", "No such option"),
        ("sectorwire run \\\n  --twice", "No such option"),
        ("sectorwire purge a b", "surplus"),
        ("sectorwire purge > out  # of a publisher", "missing"),
    ],
)
def test_a_wrong_command_is_caught(line, cause):
    (arguments,) = commands(line)
    with pytest.raises(Exception, match=cause):
        parse(arguments)


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `run` command\n\n[a](#the-run-command) [b](page.md#gone) ![c](gone.png) `[d](e)`")
    assert list(broken_links(page)) == ["page.md#gone", "gone.png"]
