"""What can be wrong with the manual without running it. Each check yields its complaints."""

import re
import textwrap
from collections.abc import Iterator

from manual import ROOT, WORDS, Block, Page, read_page

# The tests build and run all the code in these.
TESTED_FOLDERS = ("docs/examples/", "ir/", "codegen/", "runtime/", "distributions/")


def is_excerpt(block: Block) -> bool:
    path = block.words["from"]
    if not path.startswith(TESTED_FOLDERS) or not (ROOT / path).is_file() or not block.lines:
        return False
    lines, count = (ROOT / path).read_text().splitlines(), len(block.lines)
    windows = ("\n".join(lines[k : k + count]) + "\n" for k in range(len(lines)))
    return block.text in map(textwrap.dedent, windows)


def is_used(file: Block, page: Page) -> bool:
    name = file.words["file"].rpartition("/")[2]
    users = [b for b in page.blocks if b is not file and (b.is_run or "file" in b.words)]
    mention = "cmake" if name == "CMakeLists.txt" else name
    return any(mention in user.text for user in users)


def coverage_problem(block: Block, page: Page) -> str | None:
    if unknown := block.words.keys() - WORDS:
        return f"a fence has no word '{min(unknown)}'"
    if "from" in block.words:
        return None if is_excerpt(block) else f"this is no excerpt of {block.words['from']}"
    if "file" in block.words:
        return None if is_used(block, page) else "no other block uses this file"
    if "output" in block.words:
        is_printed = any(other.shown is block and other.is_run for other in page.blocks)
        return None if is_printed else "the block before this output is not run"
    if block.language == "cpp" and block.needs:
        return "a page's C++ runs as a whole, so no block of it can have needs"
    is_diagram = block.language == "text" and "diagram" in block.words
    is_slow = block.language == "sh" and "slow" in block.words
    return None if block.is_run or is_diagram or is_slow else "nothing tests this block"


def uncovered(page: Page) -> Iterator[str]:
    cure = "see 'A sample in this manual' in docs/contributing.md"
    for block in page.blocks:
        if problem := coverage_problem(block, page):
            yield f"{block}: {problem}; {cure}"
    for number, line in page.prose.items():
        if line.startswith(("    ", "\t")) and not page.prose.get(number - 1):
            yield f"{page.path.relative_to(ROOT)}:{number}: put this code in a fence; {cure}"


def links(page: Page) -> Iterator[tuple[int, str]]:
    for number, line in page.prose.items():
        for target in re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`]*`", "", line)):
            if "://" not in target:
                yield number, target


def anchors(page: Page) -> set[str]:
    headings = [line.lstrip("#").strip() for line in page.prose.values() if line.startswith("#")]
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def broken_links(page: Page) -> Iterator[str]:
    for number, target in links(page):
        name, _, anchor = target.partition("#")
        path = page.path.parent / name if name else page.path
        if not path.exists() or (anchor and anchor not in anchors(read_page(path))):
            yield f"{page.path.relative_to(ROOT)}:{number}: there is no {target}"


def unlisted_pages(readme: Page, others: list[Page]) -> Iterator[str]:
    listed = {ROOT / target.partition("#")[0] for _, target in links(readme)}
    for page in others:
        if page.path not in listed:
            yield f"README.md does not link to {page.path.relative_to(ROOT)}"


def gaps_in_ir_reference() -> Iterator[str]:
    """Each opcode and dtype must be in the first column of a table, by its printed name."""
    rows = re.findall(r"^\| (.*?) \|", (ROOT / "docs/ir.md").read_text(), re.MULTILINE)
    listed = {name for row in rows for name in re.findall(r"`(\w+)`", row)}
    opcodes = re.findall(r'[{(]Op::\w+, "(\w+)"', (ROOT / "ir/core/op.cpp").read_text())
    dtypes = re.findall(r'"(bool|b?[fiu]\d+)"', (ROOT / "ir/core/type.cpp").read_text())
    if not {"add", "break"} <= set(opcodes) or "f64" not in dtypes:
        yield "the opcodes or the dtypes have moved; point tests/docs/structure.py at them"
    for name in opcodes + dtypes:
        if name not in listed:
            yield f"docs/ir.md has no row for `{name}`"


def problems(pages: list[Page]) -> Iterator[str]:
    for page in pages:
        yield from uncovered(page)
        yield from broken_links(page)
    yield from unlisted_pages(pages[0], pages[1:])
    yield from gaps_in_ir_reference()
