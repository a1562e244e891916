"""The Sphinx settings of both languages; `tools/build_docs.py` builds each."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent / "_extensions"))

project = html_title = "Paddle"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "api_pages"]

default_role = "code"  # Docstrings mark code with single backticks.
myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_heading_anchors = 3
napoleon_use_ivar = True
autoclass_content = "class"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
suppress_warnings = ["ref.python"]  # Annotations such as `dtype` are also names of attributes.

html_theme = "furo"
html_show_copyright = False
templates_path = ["_templates"]
html_sidebars = {
    "**": [
        "sidebar/brand.html",
        "languages.html",
        "sidebar/search.html",
        "sidebar/scroll-start.html",
        "sidebar/navigation.html",
        "sidebar/scroll-end.html",
    ]
}
