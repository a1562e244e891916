"""The table of which source file defines which public names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from paddle_stubgen.surface import source_file


def api_mapping(names: Mapping[str, Any], root: Path) -> str:
    """A Markdown table with a row for each file, and a total."""
    files = defaultdict(list)
    for name, value in names.items():
        path = Path(source_file(value))
        file = path.relative_to(root).as_posix() if path.suffix == ".py" else "csrc/python"
        files[file].append(f"`{name}`")
    rows = [f"| `{file}` | {', '.join(found)} | {len(found)} |" for file, found in files.items()]
    head = ["# Public names by source file", "", "| File | Names | Count |", "|---|---|---|"]
    return "\n".join([*head, *sorted(rows), f"| Total | | {len(names)} |", ""])
