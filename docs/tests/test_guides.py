"""Both languages have the same pages, and the Python in each page runs."""

import hashlib
import re
import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


SOURCE_FILE = re.compile(r"`(\w+\.cc)`.*?^```cpp\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def pages(language):
    return sorted(page.relative_to(DOCS / language) for page in (DOCS / language).rglob("*.md"))


def scripts():
    """Each page's blocks as one script, with its C++ files. A repeat is left out."""
    found = {}
    for language in ("en", "zh"):
        for page in pages(language):
            text = (DOCS / language / page).read_text(encoding="utf-8")
            code = "\n".join(PYTHON_BLOCK.findall(text)), tuple(SOURCE_FILE.findall(text))
            found.setdefault(code, f"{language}/{page}")
    return [pytest.param(*code, id=name) for code, name in found.items() if code[0]]


def test_both_languages_have_the_same_pages():
    assert pages("en") == pages("zh")


@pytest.mark.parametrize("page", pages("en"), ids=str)
def test_a_translation_is_of_the_current_text(page):
    mark = f"<!-- en: {hashlib.sha256((DOCS / 'en' / page).read_bytes()).hexdigest()[:12]} -->"
    is_current = (DOCS / "zh" / page).read_text(encoding="utf-8").endswith(f"{mark}\n")
    assert is_current, f"bring docs/zh/{page} up to date, and make its last line {mark}"


@pytest.mark.parametrize(("script", "files"), scripts())
def test_the_python_in_a_page_runs(script, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in files:
        Path(name).write_text(text, encoding="utf-8")
    Path("page.py").write_text(script, encoding="utf-8")
    runpy.run_path("page.py", run_name="__main__")
