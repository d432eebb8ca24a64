"""Writes the manual's C++ as one program, which runs the page that its argument names.

usage: extract.py OUTPUT.cpp
"""

import sys
from pathlib import Path

from manual import Block, Page, pages

# The program prints it after each block.
END_OF_BLOCK = "\f"

HEAD = """\
#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <numeric>

#include <variate/variate.hpp>
"""

MAIN = """
int main(int, char** argv) try {{
  const std::string page = argv[1];
{calls}}} catch (const std::exception& error) {{
  std::cerr << error.what() << '\\n';
  return 1;
}}
"""


def is_include(line: str) -> bool:
    return line.startswith("#include")


def code_of(block: Block) -> str:
    """With line numbers that send the compiler's messages to the page."""
    text = "".join("\n" if is_include(line) else f"{line}\n" for line in block.lines)
    return f'#line {block.line} "{block.page}"\n' + text.replace("int main()", "void page_main()")


def namespace_for(page: Page) -> str:
    """Each block has a scope inside the last one's, so it may use a name or define it anew."""
    blocks = page.run_in("cpp")
    definitions = statements = ""
    for block in blocks:
        statements += "{\n"
        if "top" in block.words:
            definitions += code_of(block)
            statements += "page_main();\n" if "int main()" in block.text else ""
        else:
            statements += code_of(block)
        statements += f"std::cout << char({ord(END_OF_BLOCK)}) << std::flush;\n"
    return (
        f"namespace {page.name}_page {{\nusing namespace variate;\n{definitions}"
        f"void run_page() {{\n{statements}{'}' * len(blocks)}\n}}\n}}\n"
    )


def program() -> str:
    chosen = [page for page in pages() if page.run_in("cpp")]
    lines = [line for page in chosen for block in page.run_in("cpp") for line in block.lines]
    includes = "".join(f"{line}\n" for line in sorted(set(filter(is_include, lines))))
    calls = "".join(f'  if (page == "{p.name}") {p.name}_page::run_page();\n' for p in chosen)
    return HEAD + includes + "".join(map(namespace_for, chosen)) + MAIN.format(calls=calls)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(program())
