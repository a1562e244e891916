"""The variational autoencoder learns real digits."""

import re
import runpy
import sys
from pathlib import Path


def test_a_short_run_beats_independent_pixels(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["vae.py", "--epochs", "4", "--output", str(tmp_path)])
    runpy.run_path(str(Path(__file__).parents[1] / "vae.py"), run_name="__main__")
    baseline, *bounds = map(float, re.findall(r" (-\d+\.\d)\n", capsys.readouterr().out))
    assert len(bounds) == 4
    assert bounds == sorted(bounds)
    assert bounds[-1] > baseline + 40
    assert (tmp_path / "vae.png").read_bytes().startswith(b"\x89PNG")
