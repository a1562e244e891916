"""Set one distribution's version, and check the ranges by which the others depend on it.

Usage: `python tools/release.py DISTRIBUTION VERSION`. With no arguments, it only checks.
"""

import re
import sys
from pathlib import Path

import tomli
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]


def projects(root):
    files = sorted(root.glob("packages/*/pyproject.toml"))
    return {path.parent.name: tomli.loads(path.read_text("utf-8"))["project"] for path in files}


def conflicts(projects):
    """Each requirement that a sibling's version does not meet."""
    for name, project in projects.items():
        groups = [project["dependencies"], *project.get("optional-dependencies", {}).values()]
        for needed in (Requirement(text) for group in groups for text in group):
            sibling = projects.get(needed.name)
            if sibling and not needed.specifier.contains(sibling["version"], prereleases=True):
                yield f"{name} needs {needed}, which leaves out {sibling['version']}"


def bump(root, name, version):
    """Write the version and open its entry in the changelog, unless a check fails."""
    found = projects(root)
    if name not in found:
        raise ValueError(f"there is no distribution {name}; there are {', '.join(found)}")
    if Version(version) <= Version(found[name]["version"]):
        raise ValueError(f"{version} is not later than {found[name]['version']}")
    found[name]["version"] = version
    if problems := list(conflicts(found)):
        raise ValueError("widen these ranges first:\n" + "\n".join(problems))
    for file, pattern, text in (
        ("pyproject.toml", r'^version = ".*"', f'version = "{version}"'),
        ("CHANGELOG.md", r"^(## Unreleased\n\n|(?=## ))", f"## {version}\n\n"),
    ):
        path = root / "packages" / name / file
        path.write_text(
            re.sub(pattern, text, path.read_text("utf-8"), count=1, flags=re.M), "utf-8"
        )


if __name__ == "__main__":
    if len(sys.argv) not in (1, 3):
        sys.exit(__doc__)
    try:
        if sys.argv[1:]:
            bump(ROOT, *sys.argv[1:])
    except ValueError as error:
        sys.exit(str(error))
    sys.exit("\n".join(conflicts(projects(ROOT))) or 0)
