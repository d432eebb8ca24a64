"""Checks the manual's structure, and runs its samples. tests/python/test_manual.py runs its Python.

With --update, it rewrites the output that the manual shows instead of comparing it.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import structure
from extract import END_OF_BLOCK
from manual import ROOT, Block, Page, pages

NODE_MODULES = Path(os.environ.get("VARIATE_TEST_TINT", "/nonexistent"), "node_modules")

# Each succeeds on a machine that has what a block needs.
PROBES = {
    "dawn": "command -v node && test -d node_modules/webgpu",
    "gpu": "command -v nvcc && variate sample bits --device cuda",
    "mpi": "command -v mpiexec.mpich && test -x build/examples/monte_carlo",
    "nvcc": "command -v nvcc",
    "nvrtc": "variate emit bits --target ptx",
}

SHELL_PRELUDE = """\
set -euo pipefail
mpiexec() { mpiexec.mpich -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 "$@"; }
"""


class Failure(Exception):
    pass


class Reader:
    """Follows one page, in a folder that looks like a checkout with a finished build."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        for name, target in [("build", build), ("docs", ROOT / "docs")]:
            (folder / name).symlink_to(target)
        (folder / "node_modules").symlink_to(NODE_MODULES)
        # The autotuner's findings must not reach other tests, so the cache is not theirs.
        self.environment = os.environ | {
            "PATH": f"{build}:{os.environ['PATH']}",
            "VARIATE_CACHE_DIR": str(folder.parent / "cache"),
            "UCX_TLS": "self,sm",
            "UCX_LOG_LEVEL": "error",
        }
        # The validation layer would print among a sample's output.
        self.environment.pop("VK_INSTANCE_LAYERS", None)
        if driver := os.environ.get("VARIATE_TEST_DAWN_DRIVER"):
            self.environment["VK_ICD_FILENAMES"] = driver

    def shell(self, script: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["bash", "-c", SHELL_PRELUDE + script],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )

    def has(self, need: str) -> bool:
        return self.shell(PROBES[need]).returncode == 0

    def run_cpp(self, page: Page) -> Iterator[tuple[Block, str]]:
        if blocks := page.run_in("cpp"):
            result = self.shell(f"build/tests/docs/manual {page.name}")
            outputs = result.stdout.split(END_OF_BLOCK)[:-1]
            if result.returncode != 0 or len(outputs) != len(blocks):
                culprit = blocks[min(len(outputs), len(blocks) - 1)]
                raise Failure(f"{culprit}: this failed, or is not built yet: {result.stderr}")
            yield from zip(blocks, outputs, strict=True)

    def run_shell(self, page: Page) -> Iterator[tuple[Block, str]]:
        for block in page.blocks:
            if "file" in block.words:
                path = self.folder / block.words["file"]
                path.parent.mkdir(exist_ok=True)
                path.write_text(block.text)
            elif "slow" in block.words:
                self.check_slow(block)
            elif block in page.run_in("sh"):
                if missing := [need for need in block.needs if not self.has(need)]:
                    print(f"skipping {block}: there is no {missing[0]}")
                    continue
                result = self.shell(block.text)
                if result.returncode != 0:
                    raise Failure(f"{block}: this failed: {result.stdout}{result.stderr}")
                yield block, result.stdout

    def check_slow(self, block: Block) -> None:
        """It must parse, and the scripts and the test cases that it names must exist."""
        result = self.shell("set -n\n" + block.text)
        if result.returncode != 0:
            raise Failure(f"{block}: {result.stderr}")
        for path in re.findall(r"(?<![\w/])(?:tools|tests|docs)/[\w./-]+", block.text):
            if not (ROOT / path).exists():
                raise Failure(f"{block}: there is no {path}")
        for program, cases in re.findall(r"(build/tests/\w+) (-tc='.*?')", block.text):
            if not (self.folder / program).exists():
                print(f"skipping {block}: {program} is not built")
            elif re.search(r"filters: 0\b", self.shell(f"{program} {cases} -ns --count").stdout):
                raise Failure(f"{block}: no test case matches {cases}")


def check_outputs(page: Page, printed: list[tuple[Block, str]], updates: bool) -> None:
    wrong = [(b.shown, output) for b, output in printed if b.shown and b.shown.text != output]
    if wrong and not updates:
        raise Failure("\n".join(f"{shown}: the real output is\n{real}" for shown, real in wrong))
    for shown, real in sorted(wrong, key=lambda pair: -pair[0].line):
        lines = page.path.read_text().splitlines(keepends=True)
        lines[shown.line - 1 : shown.line - 1 + len(shown.lines)] = [real]
        page.path.write_text("".join(lines))
        print(f"updated {shown}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("pages", nargs="*", help="as in 'tutorial'; by default all")
    parser.add_argument("--update", action="store_true")
    parser.add_argument("--cpp-only", action="store_true", help="leave out the commands")
    arguments = parser.parse_args()

    manual = pages()
    if unknown := set(arguments.pages) - {page.name for page in manual}:
        parser.error(f"there is no page '{min(unknown)}'")
    problems = list(structure.problems(manual))
    count = 0
    with tempfile.TemporaryDirectory() as scratch:
        for page in manual:
            if arguments.pages and page.name not in arguments.pages:
                continue
            reader = Reader(arguments.build.resolve(), Path(scratch, page.name))
            try:
                printed = list(reader.run_cpp(page))
                if not arguments.cpp_only:
                    printed += reader.run_shell(page)
                count += len(printed)
                check_outputs(page, printed, arguments.update)
            except Failure as failure:
                problems.append(str(failure))
    print(*problems, f"ran {count} samples, and found {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
