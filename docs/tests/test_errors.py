"""Each mistake in the guide to errors gives the message beside it."""

import re
from pathlib import Path

import pytest

ENGLISH, CHINESE = (
    (Path(__file__).parents[1] / language / "errors.md").read_text("utf-8")
    for language in ("en", "zh")
)
ROW = re.compile(r"^\| `(.+?)` \| `(.+?)` \|", re.MULTILINE)


def test_both_languages_have_the_same_rows():
    assert ROW.findall(ENGLISH) == ROW.findall(CHINESE) != []


@pytest.mark.parametrize(("mistake", "message"), ROW.findall(ENGLISH))
def test_a_mistake_gives_its_message(mistake, message):
    exec(ENGLISH.split("```python\n")[1].split("```")[0], names := {})
    with pytest.raises(Exception, match=re.escape(message)):
        exec(mistake, names)
