#!/usr/bin/python3
"""Derives every polynomial and table of the math library and the normal quantile."""

import argparse
import sys
from pathlib import Path

import elementary
import normal
import special

ROOT = Path(__file__).resolve().parents[3]
GENERATORS = {
    "ir/math/coefficients.hpp": elementary.header,
    "ir/math/special_coefficients.hpp": special.header,
    "distributions/primitives/normal_table.hpp": normal.header,
    "distributions/primitives/normal_table.cpp": normal.source,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="write nothing; fail if a file differs"
    )
    check_only = parser.parse_args().check

    status = 0
    for name, generate in GENERATORS.items():
        path, text = ROOT / name, generate()
        if path.exists() and path.read_text() == text:
            continue
        if check_only:
            print(f"{name} is not what tools/generate/fit/fit.py writes; run it", file=sys.stderr)
            status = 1
        else:
            path.write_text(text)
    return status


if __name__ == "__main__":
    sys.exit(main())
