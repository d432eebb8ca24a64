"""The fills inside jax.jit, on JAX's default device."""

import functools
import os
import re
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import KEY, ROOT, assert_same, example_for

import variate
import variate.jax as vjax

# Our declarations beside XLA's, for the compiler to compare.
SAME_OFFSET = {
    ("CallFrame", "CallFrame"): "api:api context:ctx operands:args results:rets attributes:attrs",
    ("Api", "Api"): "version:api_version create_error:XLA_FFI_Error_Create "
    "get_stream:XLA_FFI_Stream_Get get_device_ordinal:XLA_FFI_DeviceOrdinal_Get",
    ("Version", "Api_Version"): "major:major_version minor:minor_version",
    ("Metadata", "Metadata"): "version:api_version traits:traits",
    ("MetadataExtension", "Metadata_Extension"): "metadata:metadata",
    ("Buffer", "Buffer"): "type:dtype data:data rank:rank dims:dims",
    ("Buffers", "Args"): "size:size items:args",
    ("Buffers", "Rets"): "size:size items:rets",
    ("Attributes", "Attrs"): "size:size types:types names:names items:attrs",
    ("ErrorArguments", "Error_Create_Args"): "message:message code:errc",
    ("StreamArguments", "Stream_Get_Args"): "context:ctx stream:stream",
    ("OrdinalArguments", "DeviceOrdinal_Get_Args"): "context:ctx ordinal:device_ordinal",
}
ELEMENT_TYPES = "pred s8 s16 s32 s64 u8 u16 u32 u64 f16 f32 f64 bf16 f8e5m2 f8e4m3fn"


def test_our_declarations_match_this_jaxlibs_header():
    facts = ["major_version == XLA_FFI_API_MAJOR"]
    for (ours, theirs), fields in SAME_OFFSET.items():
        for own, other in (pair.split(":") for pair in fields.split()):
            facts.append(f"offsetof({ours}, {own}) == offsetof(XLA_FFI_{theirs}, {other})")
    for name in ELEMENT_TYPES.split():
        facts.append(f"int(ElementType::{name}) == XLA_FFI_DataType_{name.upper()}")
    source = "using namespace variate::python::xla;\n"
    source += "".join(f"static_assert({fact});\n" for fact in facts)
    headers = ["-include", f"{ROOT}/tools/python/binding/xla_abi.hpp"]
    headers += ["-include", f"{jax.ffi.include_dir()}/xla/ffi/api/c_api.h"]
    command = ["c++", "-std=c++20", "-fsyntax-only", "-fpermissive", *headers, "-x", "c++", "-"]
    subprocess.run(command, input=source, text=True, check=True)


@pytest.mark.parametrize(
    "name", ["bits", "normal", "bernoulli", "integers", "discrete", "multivariate_normal", "choice"]
)
def test_a_traced_key_gives_the_hosts_values(name):
    params = example_for(name, (3, 4))
    draw = jax.jit(lambda key: getattr(vjax, name)(key, **params))
    expected = getattr(variate, name)(KEY, **params, device="reference")
    assert_same(draw(vjax.key(KEY)), expected)


def test_parameters_may_be_traced():
    loc, scale = np.float32([[0], [5]]), np.float32(2)
    draw = jax.jit(lambda loc, scale: vjax.normal(KEY, loc, scale, (2, 3)))
    assert_same(draw(loc, scale), variate.normal(KEY, loc, scale, (2, 3)))
    assert jnp.isnan(draw(loc, -scale)).all()


def test_a_parameter_may_be_an_array_of_variates():
    weights = variate.Array([1, 0, 2.5])
    draw = jax.jit(lambda key: vjax.discrete(key, weights, 9))
    assert_same(draw(vjax.key(KEY)), variate.discrete(KEY, weights, 9))


def test_only_a_known_number_sets_the_length_of_a_permutation():
    expected, n = variate.permutation(KEY, 5), jax.device_put(5, jax.devices("cpu")[0])
    assert_same(variate.permutation(KEY, n), expected)
    assert_same(vjax.permutation(KEY, n), expected)
    assert_same(jax.jit(lambda n: vjax.permutation(KEY, n, size=5))(n), expected)
    with pytest.raises(ValueError, match="give size"):
        jax.jit(lambda n: vjax.permutation(KEY, n))(n)


def test_options_reach_the_fill():
    options = {"size": (2, 3), "first": 7, "shard": variate.Shard((4, 5), (1, 2))}
    draw = jax.vmap(lambda key: vjax.uniform(key, **options))
    expected = variate.uniform(KEY, **options)
    assert_same(draw(vjax.key([KEY, KEY]))[1], expected)
    values = vjax.uniform(KEY, size=9, dtype=jnp.bfloat16, engine="threefry4x64_20")
    assert_same(values, variate.uniform(KEY, size=9, dtype="bfloat16", engine="threefry4x64_20"))


@pytest.mark.parametrize("dtype", [jnp.float8_e4m3fn, jnp.float8_e5m2])
def test_fp8_may_be_the_result_and_an_operand(dtype):
    x = variate.normal(KEY, size=99)
    narrow = jax.jit(lambda x: vjax.stochastic_round(KEY, x, dtype=dtype))(x)
    assert_same(narrow, variate.stochastic_round(KEY, x, dtype=dtype))
    draw = jax.jit(lambda loc: vjax.normal(KEY, loc))
    assert_same(draw(narrow), draw(narrow.astype("float32")))


@pytest.mark.parametrize("dtype", [jnp.float8_e4m3, jnp.float8_e4m3fnuz, jnp.float8_e5m2fnuz])
def test_other_kinds_of_fp8_are_refused(dtype):
    with pytest.raises(ValueError, match="there is no dtype"):
        vjax.stochastic_round(KEY, 0.3, dtype=dtype)
    with pytest.raises((ValueError, jax.errors.JaxRuntimeError), match="cast it to float32"):
        vjax.normal(KEY, jnp.ones(3, dtype)).block_until_ready()


def test_64_bits_need_jaxs_switch():
    with pytest.raises(ValueError, match="jax_enable_x64"):
        vjax.uniform(KEY, dtype="float64")
    with jax.enable_x64(True):
        assert_same(vjax.uniform(KEY, size=3, dtype=float), variate.Generator(KEY).random(3))
        assert_same(vjax.fold_in(KEY, jnp.uint64(2**63 + 1)), vjax.key(KEY.fold_in(2**63 + 1)))


def test_derived_keys_are_the_hosts():
    key = vjax.key(KEY)
    assert_same(jax.jit(vjax.fold_in)(key, 7), vjax.key(KEY.fold_in(7)))
    assert_same(vjax.fold_in(key, 2**40), vjax.key(KEY.fold_in(2**40)))
    assert_same(vjax.split(key, 3), vjax.key(KEY.split(3)))
    assert_same(jax.vmap(vjax.split)(vjax.split(key))[1], vjax.key(KEY.split()[1].split()))
    assert_same(vjax.key(jax.random.key(42)), vjax.key(42))


@pytest.mark.parametrize("has_x64", [False, True])
def test_numpys_keys_and_data_keep_all_64_bits(has_x64):
    data = [7, 2**32 + 7]
    folded = vjax.key([KEY.fold_in(each) for each in data])
    with jax.enable_x64(has_x64):
        assert_same(vjax.fold_in(KEY, np.int64(data[1])), folded[1])
        for form in (list, np.array, lambda data: [jnp.int32(data[0]), data[1]]):
            assert_same(vjax.fold_in(KEY, form(data)), folded)
        assert_same(vjax.key(np.int64(data[1])), vjax.key(data[1]))
        for words in (variate.key_array(KEY), variate.key_array(KEY.split(3)).view(np.int64)):
            assert_same(vjax.normal(words, size=3), variate.normal(words, size=3))
            if has_x64:
                assert_same(jax.jit(vjax.key)(words), vjax.key(words))
        for negative in (np.int64(-1), np.array([1, -1], np.int8), [1, -1]):
            with pytest.raises(ValueError, match="data must be from 0"):
                vjax.fold_in(KEY, negative)


@pytest.mark.parametrize("has_x64", [False, True])
@pytest.mark.parametrize("seed", [42, -1, np.int8(-5), np.uint32(2**32 - 1), np.array(-7)])
def test_a_seed_gives_one_key_traced_or_not(seed, has_x64):
    expected = vjax.key(variate.Key(int(seed) % 2**64))
    with jax.enable_x64(has_x64):
        assert_same(vjax.key(seed), expected)
        assert_same(jax.jit(vjax.key)(seed), expected)
        assert_same(jax.vmap(vjax.key)(jnp.array([seed]))[0], expected)


def test_a_wide_seed_gives_the_key_of_a_generator():
    for seed in (2**127 + 5, np.random.SeedSequence(5)):
        assert_same(vjax.key(seed), vjax.key(variate.Generator(seed).state))
    with jax.enable_x64(True):
        assert_same(jax.jit(vjax.key)(-(2**40)), vjax.key(-(2**40)))


@pytest.mark.parametrize("impl", ["threefry2x32", "rbg", "unsafe_rbg"])
def test_every_bit_of_jaxs_keys_counts(impl):
    key = jax.random.key(42, impl=impl)
    assert_same(jax.jit(vjax.key)(key), vjax.key(42))
    words = np.asarray(jax.random.key_data(key))
    flips = np.packbits(np.eye(32 * words.size, dtype=bool), axis=1).view(np.uint32)
    keys = jax.random.wrap_key_data(np.vstack([words, words ^ flips]), impl=impl)
    assert len(np.unique(vjax.key(keys), axis=0)) == len(keys)


def test_what_stands_for_no_key_is_refused():
    with pytest.raises(ValueError, match="holds no key"):
        jax.jit(vjax.key)(variate.key_array(KEY).view(np.int64))
    with pytest.raises(TypeError, match="each key of a list"):
        vjax.key([1, 2])


@pytest.mark.parametrize("axes", [(0, 0), (0, None), (None, 0)])
def test_vmap_equals_a_loop(axes):
    def draw(key, loc):
        return vjax.normal(key, loc, size=(2, 4))

    batches = vjax.split(KEY, 3), jnp.arange(12.0).reshape(3, 4)

    def arguments(place):
        return [b[0] if axis is None else b[place] for b, axis in zip(batches, axes, strict=True)]

    expected = jnp.stack([draw(*arguments(place)) for place in range(3)])
    assert_same(jax.jit(jax.vmap(draw, axes))(*arguments(slice(None))), expected)


def test_nested_vmap_of_rows_equals_a_loop():
    keys, logits = vjax.split(KEY, 2), vjax.normal(KEY, size=(3, 50))
    tokens = jax.vmap(jax.vmap(vjax.categorical, (None, 0)), (0, None))(keys, logits)
    assert_same(tokens, [[vjax.categorical(key, row) for row in logits] for key in keys])


def test_a_scan_folds_in_its_step():
    def step(key, number):
        return key, vjax.normal(vjax.fold_in(key, number), size=5)

    _, values = jax.lax.scan(step, vjax.key(KEY), jnp.arange(4))
    assert_same(values, variate.normal([KEY.fold_in(k) for k in range(4)], size=(4, 5)))


def test_gradients_pass_by_discrete_draws_and_through_real_ones():
    noise = vjax.normal(KEY)
    assert jax.grad(lambda scale: scale * vjax.normal(KEY))(2.0) == noise
    assert jax.grad(lambda logits: logits[vjax.categorical(KEY, logits)])(jnp.ones(50)).sum() == 1
    assert jax.grad(lambda scale: vjax.normal(KEY, 0, scale))(2.0) == noise


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: vjax.normal(KEY, x, -1), "scale must be"),
        (lambda x: vjax.normal(KEY, x, size=4), "does not broadcast"),
        (lambda x: vjax.normal(vjax.split(KEY), x), "do not match the leading axes"),
        (lambda x: vjax.permutation(KEY, 5, size=(2, 3)), "span two orders"),
        (lambda x: vjax.normal(x), "holds no key"),
        (lambda x: vjax.multivariate_normal(KEY, x, x), "cov"),
        (lambda x: vjax.choice(KEY, x, 4, False), "cannot take 4 of 3"),
        (lambda x: vjax.choice(KEY, 4, p=x), "p has the shape"),
        (lambda x: vjax.choice(KEY, x[0].astype(int)), "cannot be traced"),
        (lambda x: vjax.normal(KEY, out_sharding=jax.P("x")), "names no mesh"),
    ],
)
def test_bad_input_is_refused_while_tracing(call, message):
    with pytest.raises(ValueError, match=message):
        jax.eval_shape(call, jnp.ones(3))


def test_a_call_in_the_order_of_jax_random_is_refused():
    with pytest.raises(TypeError, match=r"write size=\(3, 4\)"):
        vjax.normal(jax.random.key(0), (3, 4))
    with pytest.raises(TypeError, match=r"write size=\(\) for a shape, or else scale="):
        vjax.gamma(KEY, 2.0, ())
    with pytest.raises(TypeError, match="takes 1 positional argument"):
        variate.choice(KEY, jnp.array([10, 20, 30]), (2,))
    assert_same(vjax.normal(KEY, loc=(3, 4)), variate.normal(KEY, [3, 4]))
    for axis in (0, 1, -1):
        with pytest.raises(TypeError, match=f"move that axis .* or else temperature={axis}"):
            vjax.categorical(KEY, jnp.eye(3), axis)
    assert vjax.categorical(KEY, jnp.eye(3), temperature=0).tolist() == [0, 1, 2]
    assert_same(vjax.dirichlet(KEY, (1, 2, 3)), variate.dirichlet(KEY, (1, 2, 3)))
    assert vjax.bernoulli(KEY, 0.5, (3, 4)).shape == (3, 4)


def test_a_jax_array_is_never_written():
    with pytest.raises(ValueError, match="never changes"):
        variate.normal(KEY, out=jnp.zeros(3))


@pytest.mark.parametrize("wrap", [lambda function: function, jax.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_a_discrete_draw_is_a_constant_for_gradients(wrap, dtype):
    def draw(p):
        return vjax.bernoulli(KEY, p, 99, dtype=dtype).sum()

    assert wrap(jax.grad(lambda p: p * draw(p)))(0.9) == draw(0.9) > 0


@pytest.fixture
def mesh():
    return jax.sharding.Mesh(jax.devices("cpu"), ["ranks"])


@pytest.mark.parametrize("wrap", [lambda function: function, jax.jit], ids=["eager", "jit"])
@pytest.mark.parametrize(
    "draw",
    [
        lambda rank: vjax.normal(vjax.fold_in(KEY, rank)),
        lambda rank: vjax.normal(vjax.split(jax.random.key(rank))[1]),
        lambda rank: vjax.normal(KEY, rank),
        lambda rank: jax.vmap(vjax.poisson, (0, None))(vjax.split(KEY), rank + 5).sum(),
    ],
    ids=["fold_in", "split", "parameter", "vmap"],
)
def test_a_draw_that_varies_over_a_mesh_has_the_right_gradient(draw, wrap, mesh):
    def total(weight):
        return jax.lax.psum(weight * draw(jax.lax.axis_index("ranks")), "ranks")

    mapped = jax.shard_map(total, mesh=mesh, in_specs=jax.P(), out_specs=jax.P())
    value, gradient = wrap(jax.value_and_grad(mapped))(1.0)
    assert float(gradient) == float(value) == float(draw(jnp.int32(0)) + draw(jnp.int32(1)))


def test_a_scan_on_a_mesh_carries_draws_and_keys(mesh):
    def walk(keys):
        def step(carry, number):
            key = vjax.fold_in(carry[0], number)
            return (key, vjax.normal(key, size=(1, 3))), carry[1]

        return jax.lax.scan(step, (keys, vjax.normal(keys, size=(1, 3))), jnp.arange(2))[0][1]

    mapped = jax.shard_map(walk, mesh=mesh, in_specs=jax.P("ranks"), out_specs=jax.P("ranks"))
    last = [key.fold_in(0).fold_in(1) for key in KEY.split()]
    keys = np.asarray(vjax.key(KEY.split()))
    assert_same(jax.jit(mapped)(keys), variate.normal(last, size=(2, 3)))


@pytest.mark.parametrize(
    ("name", "bad", "good", "marker"),
    [
        ("bernoulli", np.nan, 1, False),
        ("poisson", 3e9, 3, -(2**31)),
        ("categorical", [np.nan, 0], [0, 1], -(2**31)),
    ],
)
def test_a_marker_that_passes_for_a_value_comes_only_on_request(name, bad, good, marker):
    draw = functools.partial(getattr(vjax, name), KEY)
    values = jnp.array([bad, good], jnp.float32)
    # JAX picks the type by whether it has run that program before.
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match=name):
        jax.jit(draw)(values).block_until_ready()
        assert values.device.platform == "gpu", "on the CPU that call itself must fail"
        vjax.uniform(KEY).block_until_ready()
    marking = jax.jit(functools.partial(draw, markers=True))
    assert marking(values).tolist() == [marker, draw(values[1], size=2)[1].item()]
    assert jax.vmap(marking)(values).tolist() == [marker, draw(values[1]).item()]
    assert jax.vmap(marking)(values[:0]).shape == (0,)
    assert_same(vjax.uniform(KEY), variate.uniform(KEY))


@pytest.fixture
def compiles():
    """Grows by one for each program that JAX lowers, whether or not a cache then has its code."""
    events = []

    def listen(event, seconds, **_):
        if event.endswith("jaxpr_to_mlir_module_duration"):
            events.append(event)

    jax.monitoring.register_event_duration_secs_listener(listen)
    yield events
    jax.monitoring.unregister_event_duration_listener(listen)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("normal", lambda k: {"loc": k, "scale": 1 / (k + 3)}),
        ("normal", lambda k: {"loc": jnp.zeros(7), "scale": np.float32(k + 0.1)}),
        ("uniform", lambda k: {"low": 0.1 * k, "high": 1 + 2**-30}),
        ("truncated_normal", lambda k: {"low": 0.3 * k, "high": np.inf}),
        ("integers", lambda k: {"low": -k, "high": 2**31 - k, "endpoint": False}),
        ("discrete", lambda k: {"weights": variate.Array([1, 2, 3]), "offset": k}),
        ("multinomial", lambda k: {"n": 9 + k, "pvals": [0.25, 0.75]}),
    ],
)
def test_new_keys_and_numbers_do_not_compile_again(name, params, compiles):
    for number, key in enumerate(KEY.split(5)):
        if number == 2:
            assert compiles
            compiles.clear()
        given = params(number)
        on_host = {k: np.asarray(v) if isinstance(v, jax.Array) else v for k, v in given.items()}
        expected = getattr(variate, name)(key, **on_host, size=7)
        assert_same(getattr(vjax, name)(key, **given, size=7), expected)
    assert not compiles


def test_eager_keys_compile_once(compiles):
    for number, key in enumerate(KEY.split(3)):
        compiles.clear()
        assert_same(vjax.fold_in(key, 2**63 + number), vjax.key(key.fold_in(2**63 + number)))
        assert_same(vjax.split(number, 13), vjax.key(variate.Key(number).split(13)))
        assert bool(compiles) == (number == 0)


def test_numbers_that_change_keep_all_their_bits():
    calls = [("integers", (2**64 - 9 - k, 2**64 - 1), "uint64") for k in range(3)]
    calls += [("integers", (-(2**62) - k, 2**53 + 1), "int64") for k in range(3)]
    calls += [("normal", (0.1 + k, 1 / 3), "float64") for k in range(3)]
    calls += [("stochastic_round", (x,), "bfloat16") for x in (0.0, -0.0, 1 + 2**-9, 0.0, 1, True)]
    calls += [("beta", (a, 2 * a), "float32") for a in (0.5, 1.5, 1e-60, 1e-70, 2.5)]
    with jax.enable_x64(True):
        for name, params, dtype in calls:
            expected = getattr(variate, name)(KEY, *params, size=33, dtype=dtype)
            assert_same(getattr(vjax, name)(KEY, *params, size=33, dtype=dtype), expected)
    with pytest.raises(ValueError, match="jax_enable_x64"):
        vjax.normal(KEY, 0.1, 1 / 3, size=33, dtype="float64")


def test_what_the_host_prepares_follows_its_numbers():
    for n in (3, 4, 5):
        assert_same(vjax.permutation(KEY, n), variate.permutation(KEY, n))
        table = {"lam": n, "method": "table", "size": 9}
        assert_same(vjax.poisson(KEY, **table), variate.poisson(KEY, **table))


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_changed_list_or_array_is_read_again(kind):
    loc = kind([0.0, 1.0])
    for value in (0.0, -0.0, 5.0):
        loc[0] = value
        assert_same(vjax.stochastic_round(KEY, loc), variate.stochastic_round(KEY, loc))


def test_every_eager_call_is_checked():
    for scale in (1.0, 2.0, 3.0):
        vjax.normal(KEY, scale=scale, size=1)
    with pytest.raises(ValueError, match="scale must be"):
        vjax.normal(KEY, scale=-1.0, size=1)
    for bad in ({"size": 1.0}, {"size": 1, "first": 0.0}):
        with pytest.raises(TypeError, match="must be an integer"):
            vjax.normal(KEY, scale=1.0, **bad)


def test_a_trace_holds_the_call_itself():
    vjax.normal(KEY, size=3)
    jaxpr = jax.make_jaxpr(lambda: vjax.normal(KEY, size=3))()
    assert "variate" in [equation.primitive.name for equation in jaxpr.eqns]


def test_four_devices_each_make_their_own_part():
    flags = {"XLA_FLAGS": "--xla_force_host_platform_device_count=4", "JAX_PLATFORMS": "cpu"}
    environment = os.environ | flags | {"JAX_NUM_CPU_DEVICES": "4"}
    tests = ROOT / "tests/python/four_devices.py"
    command = [sys.executable, "-m", "pytest", "-q", "--noconftest", tests]
    subprocess.run(command, env=environment, check=True)


def test_first_may_be_traced():
    def draw(first):
        return vjax.normal(KEY, size=5, first=first)

    expected = [variate.normal(KEY, size=5, first=first) for first in (3, 2**32 - 1)]
    firsts = jnp.array([3, 2**32 - 1], "uint32")
    assert_same(jax.jit(draw)(3), expected[0])
    assert_same(draw(firsts[1]), expected[1])
    assert_same(jax.vmap(draw)(firsts), np.stack(expected))
    with jax.enable_x64(True):
        assert_same(jax.jit(draw)(2**40), variate.normal(KEY, size=5, first=2**40))
    with pytest.raises(TypeError, match="first must be an integer"):
        jax.jit(draw)(1.0)


@pytest.mark.parametrize(
    ("name", "param", "values", "others"),
    [
        ("discrete", "weights", [[1, 0, 2.5], [3, 1, 0.1]], {}),
        ("multivariate_normal", "cov", [[[2, 1], [1, 3]], [[1, 1], [1, 1]]], {"mean": [1, 2]}),
        ("wishart", "scale", [[[2, 1], [1, 3]], [[1, 0], [0, 4]]], {"df": 3}),
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int32"])
def test_what_the_host_prepares_may_be_traced(name, param, values, others, dtype):
    def draw(value, module=vjax):
        return getattr(module, name)(KEY, **{param: value}, **others, size=9)

    values = jnp.array(values).astype(dtype)
    expected = np.stack([draw(np.asarray(value), variate) for value in values])
    assert_same(jnp.stack([*map(jax.jit(draw), values)]), expected)
    assert_same(jax.vmap(draw)(values), expected)
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match=param):
        jax.jit(draw)(-values[0]).block_until_ready()


def test_a_list_may_hold_traced_numbers():
    draw = jax.jit(lambda weight: vjax.discrete(KEY, [weight, 1.0], size=9))
    assert_same(draw(2.0), variate.discrete(KEY, [2, 1], size=9))


@pytest.mark.parametrize("wrap", [lambda function: function, jax.jit], ids=["eager", "jit"])
def test_arrays_are_shuffled_and_chosen_as_a_generator_does(wrap):
    x, p = np.arange(20, dtype=np.float32).reshape(4, 5), np.float32([1, 0, 2, 3, 4])

    def check(draw, method, *arguments, **options):
        expected = getattr(variate.Generator(KEY), method)(*arguments, **options)
        np.testing.assert_array_equal(wrap(draw)(x, p), expected)

    check(lambda x, p: vjax.permutation(KEY, x), "permutation", x)
    check(lambda x, p: vjax.permutation(KEY, x, 1), "permutation", x, 1)
    check(lambda x, p: vjax.permutation(KEY, x, -2, True), "permuted", x, axis=0)
    check(lambda x, p: vjax.choice(KEY, x, (2, 3), p=p, axis=1), "choice", x, (2, 3), p=p, axis=1)
    check(lambda x, p: vjax.choice(KEY, 5, (3,), False, p), "choice", 5, 3, False, p)
    check(lambda x, p: vjax.choice(KEY, x, shape=(3,), replace=False), "choice", x, 3, False)
    assert_same(vjax.choice(KEY, x), x[variate.integers(KEY, 0, 4)])
    assert_same(vjax.choice(KEY, p=p, size=2), variate.choice(KEY, p=p, size=2))
    assert_same(vjax.permutation(KEY, 3, (2, 3)), variate.permutation(KEY, 3, (2, 3)))


def test_a_name_is_folded_in():
    assert_same(
        jax.jit(lambda key: vjax.fold_in(key, "bias"))(vjax.key(KEY)), vjax.key(KEY.fold_in("bias"))
    )
    assert_same(vjax.fold_in(KEY, ["bias", 3]), vjax.key([KEY.fold_in("bias"), KEY.fold_in(3)]))


def test_a_draw_runs_without_jit():
    with jax.disable_jit():
        assert_same(vjax.normal(KEY, size=3), variate.normal(KEY, size=3))


def test_the_manual_maps_each_function_of_jax_random():
    page = (ROOT / "docs/migrating.md").read_text().partition("## JAX")[2]
    names = [name for name in dir(jax.random) if callable(getattr(jax.random, name))]
    missing = [name for name in names if name[0] != "_" and not re.search(rf"`{name}\b", page)]
    # The page follows one release, and a later one may add more.
    assert not missing or not jax.__version__.startswith("0.10.")
