"""The checks of the manual's structure can fail."""

import tempfile
import unittest
from pathlib import Path
from unittest import mock

import manual
import structure

EXAMPLE = "docs/examples/a.cpp"


def complaints(text: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / EXAMPLE).parent.mkdir(parents=True)
        (root / EXAMPLE).write_text("{\n  one();\n  two();\n}\n")
        (root / "page.md").write_text(f"# A title\n\n{text}\n")
        with mock.patch.object(manual, "ROOT", root), mock.patch.object(structure, "ROOT", root):
            page = manual.read_page(root / "page.md")
            return [*structure.uncovered(page), *structure.broken_links(page)]


class Structure(unittest.TestCase):
    def test_what_is_covered_passes(self) -> None:
        for text in [
            "```sh\necho\n```\n```text output\n\n```",
            f"```cpp from={EXAMPLE}\none();\ntwo();\n```",
            "```c file=a.c\nint a;\n```\n```sh\ncc -c a.c\n```",
            "[a link](page.md#a-title)",
        ]:
            self.assertEqual(complaints(text), [])

    def test_what_is_not_is_named(self) -> None:
        for text, complaint in [
            ("```\nsome text\n```", "page.md:4: nothing tests this block"),
            ("```wgsl\nfn f() {}\n```", "nothing tests this block"),
            ("```python slow\npass\n```", "nothing tests this block"),
            ("```sh quick\ntrue\n```", "no word 'quick'"),
            ("    variate list", "put this code in a fence"),
            (f"```cpp from={EXAMPLE}\ntwo();\none();\n```", "no excerpt"),
            ("```c file=a.c\nint a;\n```", "no other block uses this file"),
            ("```sh slow\necho\n```\n```text output\n\n```", "is not run"),
            ("[a link](other.md)", "there is no other.md"),
            ("[a link](#another-title)", "there is no #another-title"),
        ]:
            self.assertIn(complaint, "".join(complaints(text)))

    def test_a_missing_opcode_is_named(self) -> None:
        read_text = Path.read_text
        with mock.patch.object(Path, "read_text", lambda p: read_text(p).replace("`rotl`", "")):
            found = list(structure.gaps_in_ir_reference())
        self.assertEqual(found, ["docs/ir.md has no row for `rotl`"])


if __name__ == "__main__":
    unittest.main()
