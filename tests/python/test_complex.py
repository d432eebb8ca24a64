"""Complex normals and uniforms."""

import math

import numpy as np
import pytest
import torch
from support import KEY, assert_same

import variate
import variate.torch


@pytest.mark.parametrize(("dtype", "part"), [("complex64", "float32"), ("complex128", "float64")])
def test_the_parts_are_a_last_axis(dtype, part, device):
    for function, options in [(variate.normal, {"scale": math.sqrt(0.5)}), (variate.uniform, {})]:
        expected = function(KEY, size=(3, 4, 2), dtype=part, **options).view(dtype)[..., 0]
        like = getattr(torch, dtype)
        for _ in range(2):
            assert_same(function(KEY, size=(3, 4), dtype=dtype), expected)
            assert_same(function(KEY, size=(3, 4), dtype=like, device=device), expected)
            assert_same(function(KEY, out=np.empty((4, 3), dtype).T), expected)
            assert_same(function(KEY, out=torch.empty(4, 3, dtype=like, device=device).T), expected)
        assert_same(function(KEY, size=4, dtype=dtype, first=4), expected[1])
        shard = variate.Shard((3, 4), (1, 2))
        assert_same(function(KEY, size=(2, 2), dtype=dtype, shard=shard), expected[1:, 2:])


@pytest.mark.parametrize("convert", [list, np.array, torch.tensor])
def test_loc_is_the_mean_and_scale_the_deviation(convert):
    loc, scale = [2, 1 - 3j], [1.0, 4.0]
    x = np.asarray(
        variate.normal(KEY, convert(loc), convert(scale), (10**5, 2), dtype=np.complex64)
    )
    np.testing.assert_allclose(x.mean(0), loc, atol=0.05)
    np.testing.assert_allclose(x.std(0), scale, rtol=0.01)
    assert variate.normal(KEY, convert(loc), dtype=complex).shape == (2,)


def test_scalars_keys_and_generators():
    assert variate.normal(KEY, 2, 0, dtype=complex) == 2
    rows = variate.uniform(KEY.split(), size=(2, 3), dtype=complex)
    assert_same(rows[1], variate.uniform(KEY.split()[1], size=3, dtype=complex))
    expected = variate.normal(variate.Key(1), size=3, dtype=complex)
    assert_same(variate.Generator(1).normal(size=3, dtype=complex), expected)


def test_initialisers_have_pytorchs_moments(device):
    for name, args in [("normal_", (1, 2)), ("uniform_", (1, 2)), ("kaiming_uniform_", ())]:
        x = torch.empty(1000, 100, dtype=torch.complex64, device=device)
        theirs = torch.view_as_real(getattr(torch.nn.init, name)(x.clone(), *args))
        ours = torch.view_as_real(getattr(variate.torch, name)(x, *args, key=KEY))
        moments = [torch.std_mean(each, (0, 1)) for each in (ours, theirs)]
        torch.testing.assert_close(*moments, atol=0.03 * theirs.std().item(), rtol=0)


def test_refusals():
    with pytest.raises(ValueError, match="gamma has no complex values"):
        variate.gamma(KEY, 2, size=3, dtype=complex)
    with pytest.raises(ValueError, match="real points"):
        variate.normal(KEY, size=(3, 2), dtype=complex, engine="sobol32")
    with pytest.raises(ValueError, match="give one"):
        variate.normal(KEY, dtype="float32", out=np.empty(3, np.complex64))
    with pytest.raises(ValueError, match="scale must be"):
        variate.normal(KEY, scale=-1, dtype=complex)
