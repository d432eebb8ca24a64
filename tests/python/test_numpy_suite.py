"""NumPy's own tests of Generator, which are installed with it, run against ours.

A test is left out if NumPy's Generator fails it too when it is given another bit generator. Such a
test compares a stream's values, or reaches into one kind of bit generator. So are the few that
NumPy marks as slow, which take up to a gigabyte.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

FILES = ["test_generator_mt19937.py", "test_generator_mt19937_regressions.py", "test_smoke.py"]

# The tests that we fail, and why.
DIFFERENCES = {
    # We take more than NumPy does, as release 1.0 did.
    "test_invalid_scalar|test_invalid_array|TestDefaultRNG::test_seed": "a seed may be negative",
    "test_choice_exceptions|test_choice_sum_of_probs_tolerance": "weights need not sum to 1",
    "test_c_contig_req_out|test_output_fill_error": "out may have any strides",
    "test_unsupported_type": "integers may have a float dtype",
    "test_dirichlet_bad_alpha": "alpha may have a row for each sample",
    "test_multinomial_pvals_float32": "pvals in float32 may be off by that dtype's rounding",
    "test_argument_validation": "an urn may hold 10^9 balls and more",
    "test_uniform_range_bounds": "high - low may exceed the greatest float",
    # Values that release 1.0 fixed.
    "test_seed_array": "the seeds 1 and [1] give different keys",
    "test_beta_expected_zero_frequency": "no value is subnormal, so more of them are 0",
    r"test_logseries_exceptions\[-5e-324\]": "a subnormal parameter counts as 0",
    "test_vonmises_large_kappa": "it wants the values of RandomState on the same bit generator",
    # Others.
    "test_geometric_tiny_prob": "counts that no dtype holds are refused, and not clipped",
    "test_scalar_exception_propagation": "an array's number is read without its __float__",
}


def run(generator, folder, **variables):
    """The error of each test, or None if it passed."""
    outcomes = folder / f"{generator}.json"
    paths = [str(Path(__file__).parent), *sys.path]
    variables |= {"GENERATOR": generator, "OUTCOMES": str(outcomes), "PYTHONPATH": ":".join(paths)}
    tests = Path(np.random.__file__).parent / "tests"
    command = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no", "--assert=plain"]
    command += ["--noconftest", "-p", "no:cacheprovider", "-p", "numpy_swap", f"--rootdir={tests}"]
    command += ["-m", "not slow"] + [str(tests / name) for name in FILES]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, check=False)
    assert done.returncode in (0, 1), (done.stdout + done.stderr).decode()
    return json.loads(outcomes.read_text())


def test_numpys_tests_pass_but_for_the_known_differences(tmp_path):
    ours = run("variate", tmp_path)
    numpys = run("numpy", tmp_path, ONLY=str(tmp_path / "variate.json"))
    failed = {name: ours[name] for name, error in numpys.items() if error is None}
    passed = [name for name, error in ours.items() if error is None]
    print(f"{len(passed)} pass, {len(failed)} differ, {len(numpys) - len(failed)} are left out")
    known = re.compile(rf"::({'|'.join(DIFFERENCES)})(\[|$)")
    unknown = [f"{name}: {error}" for name, error in failed.items() if not known.search(name)]
    assert not unknown, "\n".join(unknown)
    assert len(passed) > 600
