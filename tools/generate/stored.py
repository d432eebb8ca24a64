"""Adds a new distribution to the digests and labels in tests/stored.

Those files record what earlier releases did, so a distribution that is in them is left alone.
"""

import re
import subprocess
from collections.abc import Iterator

from project import BUILD, ROOT, Entry, Files, example_fill, run, variate

DIGESTS = ROOT / "tests/stored/digests.txt"
LABELS = ROOT / "tests/stored/labels.txt"
KEY = "--seed 18364758544493064720 --stream 81985529216486895"


def new_digests(entry: Entry, stored: str) -> Iterator[str]:
    """A long run, which reaches the rare branches, and a short one in each dtype and by table."""

    def lacks(arguments: str) -> bool:
        return not re.search(rf"^[0-9a-f]+ {entry['name']} {arguments}", stored, re.MULTILINE)

    runs = []
    if lacks(""):
        runs += [(300_000, ""), *((150, f" --dtype {dtype}") for dtype in entry["dtypes"])]
    has_table = any("table" in parameter["choices"] for parameter in entry["parameters"])
    if has_table and not entry["discrete"] and lacks(".*method=table"):
        runs += [(20_000, f" method=table --dtype {dtype}") for dtype in ("bf16", "f32", "f64")]
    for count, option in runs:
        # Each run crosses the index 2^32.
        fill = f"{example_fill(entry, count)}{option} {KEY} --first {2**32 - count // 2}"
        yield f"{variate(f'sample {fill} --digest --device cpu').strip()} {fill}\n"


def new_labels(entry: Entry, stored: str) -> list[str]:
    """Only the library can see a label. Its test knows the fills, and prints the missing lines."""
    if entry["sample"] != "scalar" or f"\n{entry['name']} " in stored:
        return []
    run("cmake", "--build", BUILD, "--target", "test_distributions")
    test = [str(BUILD / "tests/test_distributions"), "--source-file=*/label_test.cpp"]
    report = subprocess.run(test, check=False, capture_output=True, text=True).stdout
    if not (lines := re.findall(rf"labels\.txt lacks: ({entry['name']} .*\n)", report)):
        raise SystemExit(f"the test of labels names none for {entry['name']}:\n{report}")
    return list(dict.fromkeys(lines))


def files(entries: list[Entry]) -> Files:
    digests, labels = DIGESTS.read_text(), LABELS.read_text()
    for entry in entries:
        digests += "".join(new_digests(entry, digests))
        labels += "".join(new_labels(entry, labels))
    return {DIGESTS: digests, LABELS: labels}
