"""Models that a repository offers through its `hubconf.py`.

That file is Python and runs with your rights, so use only repositories that you trust.
"""

from __future__ import annotations

import builtins
import contextlib
import importlib.util
import os
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

import paddle
from paddle._arguments import one_of
from paddle._backports import file_digest
from paddle._errors import invalid_argument
from paddle.utils import map_structure
from paddle.utils.download import CACHE_HOME

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = ["help", "list", "load", "load_state_dict_from_url"]

HUB_DIR = os.path.join(CACHE_HOME, "hub")

# Each host's address for an archive, and the branch that it uses by default.
_HOSTS = {
    "github": ("https://github.com/{owner}/{name}/archive/{branch}.zip", "main"),
    "gitee": ("https://gitee.com/{owner}/{name}/repository/archive/{branch}.zip", "master"),
}


def _fetch(repository: str, source: str, force_reload: bool) -> Path:
    match = re.fullmatch(r"(\w[\w.-]*)/([\w.-]+)(?::(.+))?", repository)
    if match is None:
        raise invalid_argument(f'repo_dir must read "owner/name[:branch]", not {repository!r}.')
    address, default_branch = _HOSTS[source]
    owner, name, branch = match.groups(default_branch)
    target = Path(HUB_DIR, f"{source}_{owner}_{name}_{quote(branch, safe='')}")
    if force_reload or not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        # The old copy gives way only once the new one is whole.
        with tempfile.TemporaryDirectory(dir=HUB_DIR) as scratch:
            url = address.format(owner=owner, name=name, branch=quote(branch))
            unpacked = paddle.utils.download.get_path_from_url(url, scratch)
            if target.exists():
                target.rename(Path(scratch, ".replaced"))
            Path(unpacked).rename(target)
    return target


@contextlib.contextmanager
def _hubconf(repo_dir: str, source: str, force_reload: bool) -> Iterator[ModuleType]:
    """The repository's `hubconf`, with the repository importable for as long as it is in use."""
    is_local = one_of(source, (*_HOSTS, "local"), "source") == "local"
    root = Path(repo_dir).resolve() if is_local else _fetch(repo_dir, source, force_reload)
    spec = importlib.util.spec_from_file_location("hubconf", root / "hubconf.py")
    if spec is None or spec.loader is None or not (root / "hubconf.py").is_file():
        raise RuntimeError(f"there is no hubconf.py in {root}.")
    module = sys.modules["hubconf"] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(root))
    try:
        spec.loader.exec_module(module)
        needed = getattr(module, "dependencies", ())
        if missing := [name for name in needed if importlib.util.find_spec(name) is None]:
            raise RuntimeError(f"Missing dependencies of {repo_dir}: {', '.join(missing)}.")
        yield module
    finally:
        sys.path.remove(str(root))


def _entry_names(module: ModuleType) -> builtins.list[str]:
    return [n for n in dir(module) if callable(getattr(module, n)) and not n.startswith("_")]


def _entry(module: ModuleType, model: str) -> Callable[..., Any]:
    if not isinstance(model, str):
        raise invalid_argument(f"model must be a name, but is {model!r}.")
    entry: Callable[..., Any] | None = getattr(module, model, None)
    if entry is None or not callable(entry):
        raise RuntimeError(f"Cannot find callable {model} in hubconf: {_entry_names(module)}.")
    return entry


def list(repo_dir: str, source: str = "github", force_reload: bool = False) -> builtins.list[str]:
    """The names of the models that a repository offers.

    Args:
        repo_dir: "owner/name", "owner/name:branch", or a directory.
        source: "github", "gitee" or "local".
        force_reload: Whether to download the repository even if it is cached.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("hubconf.py").write_text("def tiny(): pass")
        >>> paddle.hub.list(".", source="local")
        ['tiny']
    """
    with _hubconf(repo_dir, source, force_reload) as module:
        return _entry_names(module)


def help(
    repo_dir: str, model: str, source: str = "github", force_reload: bool = False
) -> str | None:
    """The documentation of one model.

    Args:
        repo_dir: "owner/name", "owner/name:branch", or a directory.
        model: One of the names that `list` gives.
        source: "github", "gitee" or "local".
        force_reload: Whether to download the repository even if it is cached.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("hubconf.py").write_text("def tiny(): 'A very small model.'")
        >>> paddle.hub.help(".", "tiny", source="local")
        'A very small model.'
    """
    with _hubconf(repo_dir, source, force_reload) as module:
        return _entry(module, model).__doc__


def load(
    repo_dir: str, model: str, source: str = "github", force_reload: bool = False, **kwargs: Any
) -> Any:
    """Build one model.

    Args:
        repo_dir: "owner/name", "owner/name:branch", or a directory.
        model: One of the names that `list` gives.
        source: "github", "gitee" or "local".
        force_reload: Whether to download the repository even if it is cached.
        **kwargs: The model's own arguments.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("hubconf.py").write_text("from paddle.nn import Linear")
        >>> layer = paddle.hub.load(".", "Linear", "local", in_features=2, out_features=3)
        >>> layer.weight.numpy().shape
        (2, 3)
    """
    with _hubconf(repo_dir, source, force_reload) as module:
        return _entry(module, model)(**kwargs)


def _check_hash(path: Path, name: str) -> None:
    match = re.search(r"-([0-9a-f]{6,})\.", name)
    if match is None:
        raise invalid_argument(f"check_hash needs a name like model-<sha256>.pdparams, not {name}.")
    digest = file_digest(path, "sha256")
    if not digest.startswith(match[1]):
        raise RuntimeError(f"the SHA-256 of {name} is {digest}, which does not match its name.")


def load_state_dict_from_url(
    url: str,
    model_dir: str | os.PathLike[str] | None = None,
    check_hash: bool = False,
    file_name: str | None = None,
    map_location: PlaceLike | None = None,
) -> Any:
    """Download a checkpoint, unless it is cached, and load it.

    Args:
        url: The address of a file that `paddle.save` wrote, or of a zip archive of one such file.
        model_dir: The cache; by default ~/.cache/paddle/hub/checkpoints.
        check_hash: Whether the name ends in the start of the file's SHA-256, which must match.
        file_name: The name to cache it under; by default the one in `url`.
        map_location: The device for the tensors, or "numpy" for arrays.

    Examples:
        >>> url = "https://example.com/model.pdparams"
        >>> state = paddle.hub.load_state_dict_from_url(url)  # doctest: +SKIP
    """
    name = file_name or os.path.basename(urlsplit(url).path)
    path = Path(model_dir or Path(HUB_DIR, "checkpoints"), name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        if not path.exists():
            fetched = Path(paddle.utils.download.get_path_from_url(url, scratch, decompress=False))
            if check_hash:
                _check_hash(fetched, name)
            fetched.replace(path)
        state = paddle.load(_unzipped(path, scratch), return_numpy=map_location == "numpy")
    if map_location is None or map_location == "numpy":
        return state
    return map_structure(lambda x: x.to(map_location) if isinstance(x, paddle.Tensor) else x, state)


def _unzipped(path: Path, scratch: str) -> str:
    if not zipfile.is_zipfile(path):
        return str(path)
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        if len(members) != 1:
            raise RuntimeError(f"{path} must hold one checkpoint, but holds {len(members)} files.")
        return archive.extract(members[0], scratch)
