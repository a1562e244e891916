import functools
import hashlib
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import paddle
from paddle.hapi import hub


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A directory, and the loopback address that serves it in GitHub's place."""
    root = tmp_path / "site"
    root.mkdir()
    server = HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=root)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(hub, "HUB_DIR", str(tmp_path / "cache"))
    monkeypatch.setitem(hub._HOSTS, "github", (address + "/{name}-{branch}.zip", "main"))
    yield root, address
    server.shutdown()
    server.server_close()


def test_a_repository_is_cached_until_a_reload_is_forced(site):
    def publish(answer):
        with zipfile.ZipFile(site[0] / "zoo-dev.zip", "w") as archive:
            archive.writestr("zoo-dev/hubconf.py", f"def net(times): return {answer} * times")

    publish(1)
    assert paddle.hub.list("owner/zoo:dev") == ["net"]
    publish(20)
    assert paddle.hub.load("owner/zoo:dev", "net", times=2) == 2
    assert paddle.hub.load("owner/zoo:dev", "net", force_reload=True, times=2) == 40


def test_a_checkpoint_is_checked_before_it_is_cached(site, tmp_path):
    root, address = site
    paddle.save({"w": paddle.ones([2])}, root / "w.pdparams")
    digest = hashlib.sha256((root / "w.pdparams").read_bytes()).hexdigest()
    load = functools.partial(paddle.hub.load_state_dict_from_url, model_dir=tmp_path / "weights")
    with pytest.raises(RuntimeError, match=digest):
        load(f"{address}/w.pdparams", check_hash=True, file_name="w-000000.pdparams")
    assert not list((tmp_path / "weights").iterdir())
    state = load(f"{address}/w.pdparams", check_hash=True, file_name=f"w-{digest[:8]}.pdparams")
    assert state["w"].tolist() == [1, 1]
    with zipfile.ZipFile(root / "w.zip", "w") as archive:
        archive.write(root / "w.pdparams", "w.pdparams")
    assert load(f"{address}/w.zip", map_location="numpy")["w"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "no hubconf"),
        ("dependencies = ['not_a_package']", "not_a_package"),
        ("net = 1", "net"),
    ],
)
def test_a_broken_repository_is_described(tmp_path, text, message):
    if text:
        (tmp_path / "hubconf.py").write_text(text)
    with pytest.raises(RuntimeError, match=message):
        paddle.hub.load(tmp_path, "net", source="local")
