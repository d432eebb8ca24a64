"""Writes the files that are derived from the library. Run it through tools/generate/all."""

import argparse
import json
import sys

import catalogue
import reference
import stored
from project import ROOT, variate


def main() -> None:
    parser = argparse.ArgumentParser("tools/generate/all")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one is stale")
    check_only = parser.parse_args().check

    entries = json.loads(variate("list --json"))["distributions"]
    files = catalogue.files(entries) | stored.files(entries) | reference.files()
    stale = [path for path, text in files.items() if not path.exists() or path.read_text() != text]
    stale += set(catalogue.PLOTS.iterdir()) - files.keys()
    names = [str(path.relative_to(ROOT)) for path in stale]
    if check_only and stale:
        sys.exit(f"out of date: {' '.join(names)}; run tools/generate/all")
    for path, name in zip(stale, names, strict=True):
        print(f"updating {name}")
        if path in files:
            path.write_text(files[path])
        else:
            path.unlink()


if __name__ == "__main__":
    main()
