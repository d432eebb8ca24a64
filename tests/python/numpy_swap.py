"""A pytest plugin that runs NumPy's own tests on another generator, by replacing NumPy's names."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import variate

NAMES = ["MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"]
outcomes = {}


class OtherStream(np.random.PCG64DXSM):
    """NumPy's own, but with values that none of its tests has stored."""

    def __init__(self, seed=None):
        super().__init__(seed)
        self.advance(2**100)


if os.environ["GENERATOR"] == "variate":
    np.random.Generator, np.random.default_rng = variate.Generator, variate.default_rng
    bit_generator = variate.BitGenerator
else:
    bit_generator = OtherStream
for name in NAMES:
    setattr(np.random, name, bit_generator)


def name_of(item):
    return item.nodeid.rpartition("/")[2]


def pytest_collection_modifyitems(items):
    if only := os.environ.get("ONLY"):
        names = json.loads(Path(only).read_text())
        items[:] = [item for item in items if names.get(name_of(item))]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed:
        outcomes[name_of(item)] = call.excinfo.exconly()
    elif report.when == "call" and report.passed:
        outcomes[name_of(item)] = None
    return report


def pytest_sessionfinish():
    Path(os.environ["OUTCOMES"]).write_text(json.dumps(outcomes))
