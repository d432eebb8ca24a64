"""The state of a Generator, in the form that NumPy and its C callers expect."""

import copy
import copyreg
import operator
import secrets
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.random import BitGenerator as NumpyBitGenerator
from numpy.random import Generator as NumpyGenerator
from numpy.random import RandomState, SeedSequence
from numpy.random.bit_generator import ISeedSequence, SeedlessSeedSequence

from . import _core, _forks
from ._catalogue import DEFAULT_ENGINE, ENGINES
from ._keys import Key, Seed, key_of_seed, word
from ._sampling import Options

Math: TypeAlias = Literal["exact", "fast"]
Source: TypeAlias = NumpyBitGenerator | NumpyGenerator | RandomState
AnySeed: TypeAlias = Seed | Key | Source | None

STATE_VERSION = 1
NO_SEEDS = SeedlessSeedSequence()
# 2^64 over the golden ratio, whose multiples keep as far apart as any can.
JUMP = 0x9E3779B97F4A7C15


class BitGenerator(NumpyBitGenerator):
    """Hands out the streams of one seed: one to each call of a Generator's method, and one for
    every 1,024 words that C code takes. So neither repeats the other.
    """

    def __init__(
        self, seed: AnySeed = None, *, engine: str | None = None, math: Math = "exact"
    ) -> None:
        """Without a seed it takes one from the operating system. It draws one from a generator."""
        if hasattr(self, "_words"):  # C callers may still point to them.
            raise TypeError("this bit generator is already seeded; set its state, or make another")
        self._options: Options = (0, None, DEFAULT_ENGINE if engine is None else engine, math)
        self._engine = ENGINES[_core.engine_name(self._options)]
        if seed is None:
            seed = secrets.randbits(64)
        elif type(seed) is not int and (source := bit_generator_of(seed)) is not None:
            seed = source.random_raw(4).tolist()  # Some have only 32 bits in a word.
        key = seed if isinstance(seed, Key) else key_of_seed(seed)
        if key is not seed and self._engine["stream_bits"] < 64:
            key = Key(key.seed)  # A folded seed's stream may be one that the engine lacks.
        self._check(key)
        self._first_key = key
        self._seed: Any = copy.copy(seed) if isinstance(seed, (list, np.ndarray)) else seed
        self._streams = _core.Streams(key.seed, key.stream, self._options)
        _forks.watch(self._streams)
        super().__init__(NO_SEEDS)  # type: ignore[arg-type]
        self._words = _core.Words(self._streams, self.capsule)

    def _check(self, key: Key) -> None:
        name = self._options[2]
        if self._engine["ignores_key"]:
            raise ValueError(
                f"{name} ignores the key, so each call would repeat the last; use "
                f"scrambled_{name}, or a function such as variate.uniform with `first`"
            )
        if self._engine["stream_bits"] == 0:
            raise ValueError(
                f"{name} has one stream, and a Generator takes one for each call; use another "
                "engine, or a function such as variate.uniform with `first`"
            )
        _core.check_key(key.seed, key.stream, self._options)

    # SciPy reads it by this name. Making one takes longer than all of `__init__`.
    @cached_property
    def _seed_seq(self) -> Any:
        if isinstance(self._seed, ISeedSequence):
            return self._seed
        try:
            return SeedSequence(self._seed)
        except (TypeError, ValueError):  # A Key, or a negative number.
            return SeedSequence([self._first_key.seed, self._first_key.stream])

    @property
    def seed_seq(self) -> Any:
        """The SeedSequence that was given, or else one with the seed as its entropy."""
        return self._seed_seq

    @property
    def state(self) -> dict[str, Any]:
        """The next key, and the place of the C functions in their block of words."""
        with self.lock:
            block, left = self._words.position()
            key = {"seed": self._streams.seed, "stream": self._streams.stream}
        state = {**key, "block": block, "words_left": left}
        return {"bit_generator": "Variate", "engine": self._engine["name"], "state": state}

    @state.setter
    def state(self, value: Mapping[str, Any]) -> None:
        if not isinstance(value, Mapping):
            raise TypeError(f"state must be a dict, not {type(value).__name__}")
        engine = self._engine["name"]
        if (value.get("bit_generator"), value.get("engine")) != ("Variate", engine):
            raise ValueError(f"state must be that of a variate.BitGenerator with {engine}")
        state = value["state"]
        block, left = word(state["block"], "block"), word(state["words_left"], "words_left")
        self._restart(Key(state["seed"], state["stream"]), block, left)

    def _restart(self, key: Key, block: int = 0, left: int = 0) -> None:
        self._check(key)
        with self.lock:
            self._words.seek(key.seed, block, left)
            self._streams.restart(key.seed, key.stream)
        _forks.watch(self._streams)

    def advance(self, delta: int) -> Self:
        """Skips that many streams, and drops the rest of the C functions' block."""
        stream = (self._streams.stream + operator.index(delta)) % 2 ** self._engine["stream_bits"]
        self._restart(Key(self._streams.seed, stream))
        return self

    def jumped(self, jumps: int = 1) -> Self:
        """A copy that is further on by 0.618 of all streams for each jump."""
        step = JUMP >> (64 - self._engine["stream_bits"]) | 1
        return copy.copy(self).advance(operator.index(jumps) * step)

    def spawn(self, n_children: int) -> list[Self]:
        """Independent bit generators, from a split of the next key."""
        _, _, engine, math = self._options
        count = word(n_children, "n_children")
        if (bits := self._engine["stream_bits"]) < 64:
            raise ValueError(
                f"{engine} has 2^{bits} streams, and a child needs any of 2^64; give each worker "
                "a seed of its own, or use the default engine"
            )
        key = Key(self._streams.seed, self._streams.take())
        try:
            keys = key.split(count)
        except BaseException:
            self._streams.give_back(key.stream)
            raise
        return [type(self)(k, engine=engine, math=math) for k in keys]  # type: ignore[arg-type]

    def __reduce__(self) -> Any:
        return reduced(self)

    def __getstate__(self) -> Any:
        """Plain data, which `torch.load` reads too."""
        _, _, engine, math = self._options
        state = {"version": STATE_VERSION, **self.state["state"], "engine": engine, "math": math}
        is_unused = type(self._seed) is int and self._seed >= 0 and "_seed_seq" not in vars(self)
        seeds = self._seed if is_unused else self._seed_seq
        if type(seeds) is SeedSequence:
            seeds = {name: np.asarray(each, object).tolist() for name, each in seeds.state.items()}
        return {**state, "seed_seq": seeds}

    def __setstate__(self, state: Any) -> None:
        if state.get("version") != STATE_VERSION:
            raise ValueError(
                f"this generator was stored in version {state.get('version')} of the format, and "
                f"Variate {_core.version} reads version {STATE_VERSION}; upgrade Variate"
            )
        if not hasattr(self, "_words"):
            key = Key(state["seed"], state["stream"])
            BitGenerator.__init__(self, key, engine=state["engine"], math=state["math"])
        engine = _core.engine_name((0, None, state["engine"], state["math"]))
        # Release 1.0 stored neither the block nor the seeds.
        place = {"block": 0, "words_left": 0, **state}
        self.state = {"bit_generator": "Variate", "engine": engine, "state": place}
        if (seeds := state.get("seed_seq")) is not None:
            vars(self).pop("_seed_seq", None)
            self._seed = SeedSequence(**seeds) if isinstance(seeds, dict) else seeds


def bit_generator_of(source: object) -> NumpyBitGenerator | None:
    if isinstance(source, (NumpyGenerator, RandomState)):
        return source._bit_generator  # type: ignore[union-attr]
    if isinstance(source, type) and issubclass(source, NumpyBitGenerator):
        raise ValueError(f"seed is the class {source.__name__}; call it to make a bit generator")
    return source if isinstance(source, NumpyBitGenerator) else None


def reduced(instance: object) -> tuple[object, ...]:
    """What `object.__reduce__` gives. NumPy's classes would store themselves in place of ours."""
    return copyreg.__newobj__, (type(instance),), instance.__getstate__()  # type: ignore[attr-defined]
