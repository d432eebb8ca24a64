"""Checks that two builds of the command line emit the same bytes: same_source.py FIRST SECOND."""

import json
import subprocess
import sys
from collections.abc import Iterator

# The other targets are compiled or assembled from these.
TARGETS = ["ir", "cuda", "hip", "wgsl", "spirv-asm", "llvm"]


def run(program: str, line: str) -> tuple[int, bytes, bytes]:
    result = subprocess.run([program, *line.split()], capture_output=True, check=False)
    return result.returncode, result.stdout, result.stderr


def fills(program: str) -> Iterator[str]:
    """Each distribution in its narrowest and widest dtypes and in fast math, then each engine."""
    listing = json.loads(run(program, "list --json")[1])
    for distribution in listing["distributions"]:
        fill = f"{distribution['name']} {distribution['example']}"
        if distribution["sample"] in ("vector", "matrix", "ordering"):
            fill += " -n 2x2"
        dtypes = distribution["dtypes"]
        widest = [dtype for dtype in dtypes if dtype.endswith("64")][-1]
        for dtype in sorted({dtypes[0], distribution["default_dtype"], widest, dtypes[-1]}):
            yield f"{fill} --dtype {dtype}"
        yield f"{fill} --math fast"
    for engine in listing["engines"]:
        yield f"uniform --engine {engine['name']}"


def main() -> None:
    first, second = sys.argv[1:]
    sources = 0
    differences: list[str] = []
    for fill in fills(first):
        for target in TARGETS:
            line = f"emit {fill} --target {target}"
            status, source, error = run(first, line)
            if run(second, line) != (status, source, error):
                differences.append(f"they differ on: variate {line}")
            # WGSL has no f64, and some counts do not fit 8 bits.
            if status != 0 and target != "wgsl" and not fill.endswith(" i8"):
                sys.exit(f"variate {line}: {error.decode()}")
            sources += status == 0
    if differences:
        sys.exit("\n".join(differences))
    print(f"{sources} sources are the same")


if __name__ == "__main__":
    main()
