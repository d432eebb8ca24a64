"""The manual's pages and their fenced blocks. contributing.md says what a fence's words mean."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RUN_LANGUAGES = ("cpp", "python", "sh")
WORDS = {"diagram", "file", "from", "needs", "output", "slow", "top"}


@dataclass
class Block:
    page: Path
    # Of its first line of code, from 1.
    line: int
    language: str
    words: dict[str, str]
    lines: list[str] = field(default_factory=list)
    # The block after it that shows what it prints.
    shown: "Block | None" = None

    def __str__(self) -> str:
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    @property
    def needs(self) -> list[str]:
        return self.words["needs"].split(",") if "needs" in self.words else []

    @property
    def is_run(self) -> bool:
        """As it stands, and not as part of a file."""
        return self.language in RUN_LANGUAGES and not self.words.keys() & {"file", "from", "slow"}


@dataclass
class Page:
    path: Path
    blocks: list[Block] = field(default_factory=list)
    # The lines outside the blocks, by number.
    prose: dict[int, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.stem.lower().replace("-", "_")

    def run_in(self, language: str) -> list[Block]:
        return [block for block in self.blocks if block.is_run and block.language == language]


def read_page(path: Path) -> Page:
    page = Page(path)
    block: Block | None = None
    for number, line in enumerate(path.read_text().splitlines(), 1):
        fence = re.match(r"\s*(?:```+|~~~+)(.*)", line)
        if block is None and fence:
            language, *words = fence[1].split() or [""]
            pairs = (word.partition("=") for word in words)
            block = Block(path, number + 1, language, {name: value for name, _, value in pairs})
            if "output" in block.words and page.blocks:
                page.blocks[-1].shown = block
            page.blocks.append(block)
        elif block is None:
            page.prose[number] = line
        elif fence:
            block = None
        else:
            block.lines.append(line)
    if block is not None:
        raise ValueError(f"{block}: the block has no end")
    return page


def pages() -> list[Page]:
    return [read_page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]]
