import re
from pathlib import Path

from stream.settings import Settings

PAGE = Path(__file__).parents[1] / "docs" / "configuration.md"


def test_the_page_lists_every_setting_with_its_default_and_meaning():
    listed = re.findall(r"^\| `(\w+)` \| (.*?) ?\| (.*) \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert [name for name, *_ in listed] == list(Settings.model_fields)
    for name, default, meaning in listed[1:]:
        field = Settings.model_fields[name]
        assert meaning == field.description
        assert default == ("" if field.default is None else f"`{field.default}`".replace("True", "true"))
