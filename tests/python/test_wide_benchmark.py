"""The wide benchmark leaves nothing out, and notices wrong values."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

import variate

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools/bench"))
from wide import checks  # noqa: E402
from wide.cases import Dealer  # noqa: E402
from wide.inputs import Inputs  # noqa: E402

CATALOGUE = json.loads(variate._core.catalogue_json())["distributions"][:-1]  # Without a Law's.


def cases(device="cpu", seed=0, catalogue=CATALOGUE):
    return Dealer(device, seed, 10**8).cases(catalogue)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_every_distribution_has_small_and_large_rows_even_a_new_one(device):
    known = {family["name"]: family for family in CATALOGUE}
    new = [known[name] | {"name": f"new_{name}"} for name in ["wald", "dirichlet"]]
    rows = {(case.name, case.is_large) for case in cases(device, catalogue=CATALOGUE + new)}
    names = [*known, "new_wald", "new_dirichlet"]
    assert {(name, is_large) for name in names for is_large in [False, True]} <= rows


def test_every_method_of_a_generator_has_a_row():
    members = (name for name in dir(variate.Generator) if not name.startswith("_"))
    methods = {name for name in members if callable(getattr(variate.Generator, name))}
    rows = [case for case in cases() if case.interface == "Generator"]
    assert {(case.method or case.name).split()[0] for case in rows} == methods


def test_the_seed_decides_the_rows():
    assert cases(seed=1) == cases(seed=1)
    assert [case.shape for case in cases(seed=1)] != [case.shape for case in cases(seed=2)]


def test_the_check_names_whoever_has_wrong_values():
    right, also_right, third = np.random.default_rng(1).normal(size=(3, 10_000))
    wrong = 1.3 * third
    assert not checks.faults_of(right, {"a": also_right}, "f32")
    assert list(checks.faults_of(right, {"a": also_right, "b": wrong}, "f32")) == ["b"]
    assert list(checks.faults_of(wrong, {"a": right, "b": also_right}, "f32")) == ["Variate"]
    assert list(checks.faults_of(np.append(right, np.nan), {}, "f32")) == ["Variate"]


def test_the_check_rejects_a_choice_with_repeats():
    pytest.importorskip("torch")
    case = next(case for case in cases() if case.name == "choice")
    inputs = Inputs(case, next(each for each in CATALOGUE if each["name"] == "choice"), "cpu")
    picks = np.arange(case.count, dtype=inputs.dtype_name).reshape(case.shape)
    assert len(checks.sample_of(picks, inputs)) == case.count
    picks[0, -1] = picks[0, 0]
    with pytest.raises(ValueError, match="twice"):
        checks.sample_of(picks, inputs)
