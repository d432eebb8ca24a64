"""The manual's Python, run a page at a time. tests/docs runs its other languages."""

import runpy

import pytest
from support import ROOT

PAGES = runpy.run_path(ROOT / "tests/docs/manual.py")["pages"]()


@pytest.mark.parametrize("page", [p for p in PAGES if p.run_in("python")], ids=lambda p: p.name)
def test_the_samples_run_and_print_what_is_shown(page, device, capsys):
    names = {}
    for block in page.run_in("python"):
        assert block.needs in ([], ["gpu"])
        code = compile("\n" * (block.line - 1) + block.text, page.path, "exec")
        if device.type == "cuda" or not block.needs:
            exec(code, names)
            assert capsys.readouterr().out == (block.shown.text if block.shown else "")
