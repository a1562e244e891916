import shutil

import pytest

from release import ROOT, bump, conflicts, projects


@pytest.fixture
def root(tmp_path):
    for name in ("paddle-core", "paddle-io"):
        ignored = shutil.ignore_patterns("src", "tests")
        shutil.copytree(ROOT / "packages" / name, tmp_path / "packages" / name, ignore=ignored)
    return tmp_path


def test_the_ranges_admit_the_versions_and_each_has_an_entry():
    assert list(conflicts(projects(ROOT))) == []
    for name, project in projects(ROOT).items():
        assert (
            f"## {project['version']}\n" in (ROOT / "packages" / name / "CHANGELOG.md").read_text()
        )


def test_a_bump_changes_one_distribution(root):
    before = projects(root)
    bump(root, "paddle-io", "99.0")
    assert projects(root) == before | {"paddle-io": before["paddle-io"] | {"version": "99.0"}}
    assert "\n## 99.0\n" in (root / "packages/paddle-io/CHANGELOG.md").read_text()


@pytest.mark.parametrize(
    ("name", "version", "message"),
    [
        ("paddle-core", "99.0", "paddle-io needs paddle-core"),
        ("paddle-core", "0.0.1", "not later"),
        ("paddle-core", "new", "Invalid version"),
        ("core", "1", "no distribution core"),
    ],
)
def test_a_refused_bump_changes_nothing(root, name, version, message):
    before = projects(root)
    with pytest.raises(ValueError, match=message):
        bump(root, name, version)
    assert projects(root) == before
