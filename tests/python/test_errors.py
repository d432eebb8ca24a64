"""Bad input gets a one-line error that names the cause, and the output is left as it was."""

import ctypes

import numpy as np
import pytest
from support import KEY

import variate


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def overlapping(array):
    return np.lib.stride_tricks.as_strided(array, (3, 4), (4, 4))


class Altered:
    """A producer of the unversioned protocol, whose DLTensor has one field overwritten."""

    def __init__(self, array, offset, value):
        self.array, self.offset, self.value = array, offset, value

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream=None):
        capsule = self.array.__dlpack__()
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        type(self.value).from_address(tensor + self.offset).value = self.value.value
        return capsule


@pytest.mark.parametrize(
    ("view", "message"),
    [
        (read_only, "out: .*read-only"),
        (overlapping, "overlaps itself"),
        (lambda array: Altered(array, 0, ctypes.c_void_p(None)), "null data pointer"),
        (lambda array: Altered(array, 8, ctypes.c_int(8)), "device type 8"),
        (lambda array: array.view("V8"), "out cannot be borrowed"),
        (lambda array: array.view(">f4"), "out cannot be borrowed"),
        (lambda array: array.view(np.int32), "normal cannot be sampled as int32"),
    ],
)
def test_a_bad_output_is_refused(view, message):
    memory = np.full((3, 4), 7, np.float32)
    with pytest.raises(ValueError, match=message) as caught:
        variate.normal(KEY, out=view(memory))
    assert "\n" not in str(caught.value)
    assert (memory == 7).all()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"scale": -1}, ValueError, "scale must be finite and 0 or more"),
        ({"scale": [1, 1, np.nan, 1]}, ValueError, r"scale\[2\] must be"),
        ({"scale": np.array([1, -1, 1, 1])}, ValueError, r"scale\[1\] must be"),
        ({"loc": [1, 2, 3]}, ValueError, "loc of shape 3 does not broadcast"),
        ({"loc": [[1, 2], [3]]}, ValueError, "loc is no array of numbers"),
        ({"loc": "1"}, TypeError, "loc must hold real numbers"),
        ({"loc": 1j}, TypeError, "loc must hold real numbers"),
        ({"shard": variate.Shard((5, 4), (3, 0))}, ValueError, "lies outside its array"),
        ({"shard": variate.Shard((5, 4), (-1, 0))}, ValueError, "origin must be from 0"),
        ({"shard": 3}, TypeError, "shard must be a variate.Shard"),
        ({"device": "cuda"}, ValueError, "device is cuda, but out is on cpu"),
        ({"size": (4, 3)}, ValueError, "size asks for"),
        ({"size": 1.5}, TypeError, "size must be an integer"),
        ({"dtype": "float64"}, ValueError, "dtype is float64, but out is float32"),
        ({"dtype": "f32"}, ValueError, "there is no dtype 'f32'"),
        ({"dtype": "\udc80"}, ValueError, "there is no dtype"),
        ({"first": -1}, ValueError, "first must be from 0"),
        ({"first": 2**64 - 2}, ValueError, r"run past 2\^64"),
        ({"engine": "philox4x32"}, ValueError, "philox4x32_10"),
        ({"math": "quick"}, ValueError, "quick"),
        ({"status": np.zeros(2, np.int32)}, ValueError, "status must be one int32"),
        ({"key": 42}, TypeError, "key must be a variate.Key"),
        ({"key": None}, TypeError, "key must be a variate.Key"),
        ({"key": KEY.split(2)}, ValueError, "do not match the leading axes"),
        ({"key": np.zeros(2, np.float64)}, ValueError, "keys must be uint64 or int64"),
        ({"out": [0.0]}, TypeError, "out must be an array"),
    ],
)
def test_a_bad_argument_is_refused(arguments, error, message):
    out = np.full((3, 4), 7, np.float32)
    with pytest.raises(error, match=message) as caught:
        variate.normal(**{"key": KEY, "out": out, **arguments})
    assert "\n" not in str(caught.value)
    assert (out == 7).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: variate.Key(-1), ValueError, "seed must be from 0"),
        (lambda: variate.Key(0, 2**64), ValueError, "stream must be from 0"),
        (lambda: variate.normal(KEY, size=-1), ValueError, "size must be from 0"),
        (lambda: variate.normal(KEY, device="cdua"), ValueError, "cuda"),
        (lambda: variate.normal(KEY, shard=variate.Shard((2,), (0,))), ValueError, "give size"),
        (lambda: variate.integers(KEY, 10), ValueError, "needs the parameter high"),
        (lambda: variate.poisson(KEY, 1e10), ValueError, "int32 cannot.*use the dtype int64"),
        (lambda: variate.integers(KEY, 0, 300, dtype="uint8"), ValueError, ": uint8 cannot hold"),
        (lambda: variate.normal(KEY, math="f32"), ValueError, "unknown math mode 'f32'"),
        (lambda: variate.integers(KEY, 0, 1, endpoint="false"), TypeError, "True or False"),
        (lambda: variate.normal(KEY, (3, 4)), TypeError, r"write size=\(3, 4\)"),
        (lambda: variate.integers(KEY, 10, (3,)), TypeError, r"write size=\(3,\)"),
        (lambda: variate.categorical(KEY, [1, 2], 5), TypeError, "size= for a number of picks"),
        (lambda: variate.bits(KEY, dtype=">i4"), ValueError, "byte order; ask for int32"),
        (lambda: variate.Generator(1).integers(5, size=2, dtype=">i4"), ValueError, "byte order"),
        (lambda: variate.emit("nromal", "cuda"), ValueError, "did you mean 'normal'"),
        (lambda: variate.emit("normal", "cuda", sigma=1), TypeError, "no parameter 'sigma'"),
    ],
)
def test_a_bad_call_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(("flaw", "message"), [("\udc80", "lone surrogate"), ("\0x", "null char")])
@pytest.mark.parametrize(
    "call",
    [
        lambda flaw: variate.normal(KEY, engine="xorwow" + flaw),
        lambda flaw: variate.normal(KEY, math="fast" + flaw),
        lambda flaw: variate.normal(KEY, device="reference" + flaw),
        lambda flaw: variate.discrete(KEY, [1, 2], method="cdf" + flaw),
        lambda flaw: variate.emit("normal", "cuda" + flaw),
        lambda flaw: variate.emit("normal", "cuda", architecture="sm_90" + flaw),
    ],
)
def test_a_string_is_read_whole(call, flaw, message):
    with pytest.raises(ValueError, match=message):
        call(flaw)
