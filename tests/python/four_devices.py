"""Draws on four of JAX's host devices. test_jax.py runs these in a process of their own."""

import math
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import NamedSharding, P
from jax.sharding import AxisType
from support import CATALOGUE, KEY, assert_same, example_for

import variate
import variate.jax as vjax

COLLECTIVE = re.compile("all-gather|all-reduce|all-to-all|collective-|reduce-scatter")
SPECS = [P(("x", "y")), P("x", "y"), P("y", "x"), P(None, "y")]
AUTO, EXPLICIT = AxisType.Auto, AxisType.Explicit
LOC = np.arange(64, dtype=np.float32).reshape(8, 8)


def mesh_of(*types):
    return jax.make_mesh((2, 2), ("x", "y"), types or (AUTO, AUTO))


def on(*spec):
    return NamedSharding(mesh_of(), P(*spec))


def check(function, arguments, expected, parts=4, **options):
    """Each device makes only its share, nothing passes between them, and the values are right."""
    compiled = jax.jit(function, **options).lower(*arguments).compile()
    text = compiled.as_text()
    assert not COLLECTIVE.search(text)
    shapes = re.findall(r"= \(?\w+\[([\d,]*)\].* custom-call\(.*variate_fill", text)
    assert {math.prod(map(int, shape.split(","))) for shape in shapes} == {expected.size // parts}
    result = compiled(*arguments)
    assert_same(result, expected)
    return result


@pytest.mark.parametrize("spec", SPECS, ids=str)
@pytest.mark.parametrize("rows", [(), (8,)], ids=["one key", "row keys"])
def test_out_shardings_cut_a_draw(spec, rows):
    keys = KEY.split(8) if rows else KEY
    expected = variate.normal(keys, size=(8, 6))
    parts, sharding = 2 if spec[0] is None else 4, on(*spec)
    draw = lambda key: vjax.normal(key, size=(8, 6))  # noqa: E731
    check(draw, [vjax.key(keys)], expected, parts, out_shardings=sharding)


@pytest.mark.parametrize("name", [e["name"] for e in CATALOGUE if e["sample"] != "scalar"])
def test_vectors_are_cut(name):
    params = example_for(name, (4, 2))
    expected = getattr(variate, name)(KEY, **params)
    draw = getattr(vjax, name)
    check(lambda: draw(KEY, **params), [], expected, out_shardings=on("x", "y"))


def test_a_sample_may_be_cut():
    alpha = LOC + 1
    arguments = [jax.device_put(alpha, on("x"))]
    expected = variate.dirichlet(KEY, alpha)
    check(lambda a: vjax.dirichlet(KEY, a), arguments, expected, out_shardings=on("x", "y"))


def test_a_constraint_cuts_a_draw():
    def draw():
        return jax.lax.with_sharding_constraint(vjax.gamma(KEY, 2.0, size=(8, 8)), on("y", "x"))

    check(draw, [], variate.gamma(KEY, 2.0, size=(8, 8)))


def test_an_uneven_axis_stays_whole():
    def draw():
        return jax.lax.with_sharding_constraint(vjax.poisson(KEY, 2.0, (7, 8)), on("x", "y"))

    assert_same(jax.jit(draw)(), variate.poisson(KEY, 2.0, (7, 8)))


def test_the_order_of_a_meshs_devices_does_not_matter():
    mesh = jax.sharding.Mesh(np.array(jax.devices())[[2, 0, 3, 1]], "x")
    expected = variate.bits(KEY, 64)
    check(lambda: vjax.bits(KEY, 64), [], expected, out_shardings=NamedSharding(mesh, P("x")))


@pytest.mark.parametrize("types", [(AUTO, AUTO), (EXPLICIT, EXPLICIT), (EXPLICIT, AUTO)], ids=str)
class TestEachTypeOfMesh:
    @pytest.mark.parametrize("scale", [2.0, LOC[:, :1] + 1, np.arange(1, 9) / 3, range(1, 9)])
    def test_a_draw_follows_its_parameters(self, types, scale):
        sharding = NamedSharding(mesh_of(*types), P("x", "y"))
        loc, expected = jax.device_put(LOC, sharding), variate.normal(KEY, LOC, scale)
        result = check(lambda loc: vjax.normal(KEY, loc, scale), [loc], expected)
        for each in (result, vjax.normal(KEY, loc, scale)):
            assert each.sharding.is_equivalent_to(sharding, 2)
            assert_same(each, expected)

    def test_out_sharding(self, types):
        mesh, expected = mesh_of(*types), variate.uniform(KEY, size=(8, 8))
        sharding = NamedSharding(mesh, P("y", "x"))
        results = [vjax.uniform(KEY, size=(8, 8), out_sharding=sharding)]
        with jax.set_mesh(mesh):
            draw = lambda key: vjax.uniform(key, size=(8, 8), out_sharding=P("y", "x"))  # noqa: E731
            results += [check(draw, [vjax.key(KEY)], expected), draw(KEY)]
        for result in results:
            assert_same(result, expected)
        assert all(result.sharding.is_equivalent_to(sharding, 2) for result in results)

    def test_vmap_over_sharded_rows(self, types):
        def draw(number):
            return vjax.normal(vjax.fold_in(KEY, number), np.arange(3.0))

        numbers = jax.device_put(np.arange(8), NamedSharding(mesh_of(*types), P(("x", "y"))))
        expected = variate.normal([KEY.fold_in(k) for k in range(8)], np.arange(3.0), size=(8, 3))
        check(jax.vmap(draw), [numbers], expected)

    def test_picks_with_their_log_probabilities(self, types):
        logits = jax.device_put(LOC / 9, NamedSharding(mesh_of(*types), P("x")))
        expected = vjax.categorical(KEY, jnp.asarray(LOC / 9), log_prob=True)
        for k in range(2):
            draw = lambda x, k=k: vjax.categorical(KEY, x, log_prob=True, markers=True)[k]  # noqa: E731
            check(draw, [logits], expected[k], parts=2)

    def test_arrays_are_shuffled_and_chosen(self, types):
        sharding = NamedSharding(mesh_of(*types), P("x"))
        x = jax.device_put(LOC, sharding)
        assert_same(vjax.permutation(KEY, x), variate.Generator(KEY).permutation(LOC))
        assert_same(vjax.choice(KEY, x, (4,)), LOC[variate.integers(KEY, 0, 8, 4)])
        assert vjax.permutation(KEY, 8, out_sharding=sharding).sharding.is_equivalent_to(
            sharding, 1
        )

    def test_gradients_pass_by(self, types):
        x = jax.device_put(LOC, NamedSharding(mesh_of(*types), P("x", "y")))
        gradient = jax.grad(lambda x: (x * vjax.poisson(KEY, x)).sum())
        assert_same(jax.jit(gradient)(x), variate.poisson(KEY, LOC, dtype="float32"))


def test_first_and_shard_add_to_a_parts_origin():
    options = {"size": (4, 4), "shard": variate.Shard((8, 8), (2, 3))}
    for loc in (LOC, LOC[:4, :4]):
        expected = variate.normal(KEY, loc, first=2**32 - 9, **options)
        draw = lambda first, loc=loc: vjax.normal(KEY, loc, first=first, **options)  # noqa: E731
        check(draw, [jnp.uint32(2**32 - 9)], expected, out_shardings=on("x", "y"))


def test_traced_weights_and_covariances_are_cut():
    weights, cov = np.float32([1, 2, 3, 4]), np.float32([[2, 1], [1, 3]])
    expected = variate.discrete(KEY, weights, size=8)
    cut = {"out_shardings": on(("x", "y"))}
    check(lambda w: vjax.discrete(KEY, w, size=8), [weights], expected, **cut)
    expected = variate.multivariate_normal(KEY, [0, 1], cov, 8)
    check(lambda cov: vjax.multivariate_normal(KEY, [0, 1], cov, 8), [cov], expected, **cut)


def test_sobol_points_are_cut():
    options = {"size": (8, 4), "engine": "scrambled_sobol32"}
    expected = variate.uniform(KEY, **options)
    check(lambda: vjax.uniform(KEY, **options), [], expected, out_shardings=on("x", "y"))


def test_a_draw_in_a_scan_is_cut():
    def step(x, number):
        return vjax.normal(vjax.fold_in(KEY, number), x), None

    expected = variate.normal(KEY.fold_in(1), variate.normal(KEY.fold_in(0), LOC))
    x = jax.device_put(LOC, on("x", "y"))
    check(lambda x: jax.lax.scan(step, x, jnp.arange(2))[0], [x], expected)


def test_shard_map_over_some_axes():
    def draw(loc):
        return vjax.normal(KEY, loc)

    mapped = jax.shard_map(
        draw, mesh=mesh_of(), in_specs=P("x"), out_specs=P("x"), axis_names={"x"}
    )
    expected = np.vstack([variate.normal(KEY, half) for half in np.split(LOC, 2)])
    assert_same(jax.jit(mapped)(jax.device_put(LOC, on("x", "y"))), expected)


@pytest.mark.parametrize("spec", [(), ("x", "y")])
def test_an_exported_program_runs(spec):
    loc = jax.device_put(LOC, on(*spec) if spec else jax.devices()[0])
    checks = [jax.export.DisabledSafetyCheck.custom_call("variate_fill_v1")]
    exported = jax.export.export(jax.jit(lambda loc: vjax.normal(KEY, loc)), disabled_checks=checks)
    assert_same(exported(loc).call(loc), variate.normal(KEY, LOC))
