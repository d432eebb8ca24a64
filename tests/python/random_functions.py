"""Writes seeded random Python functions, with nested branches, loops and early exits."""

import random

REALS, INTEGERS = ["a", "b", "c"], ["m", "n"]


class Writer:
    """Each function takes two NumPy floats and an integer, and returns a float and an integer."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.helpers = []
        self.names = 0

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def real(self, depth=2):
        if depth == 0:
            return self.pick(*REALS)

        def x():
            return self.real(depth - 1)

        def other():
            return self.pick(x, x, "0.3", "-2", "1.5", *self.counters)

        return self.pick(
            x,
            lambda: f"({x()} {self.pick('+', '-', '*', '/')} {other()})",
            lambda: f"({other()} {self.pick('+', '-', '*')} {x()})",
            lambda: f"({x()} {self.pick('//', '%')} {other()})",
            lambda: f"{self.pick('abs', '-')}({x()})",
            lambda: f"{self.pick('min', 'max')}({x()}, {x()})",
            lambda: f"({x()} if {self.test(depth - 1)} else {x()})",
            lambda: f"({x()} {self.pick('and', 'or')} {x()})",
            lambda: f"Real({self.integer(depth - 1)})",
        )

    def integer(self, depth=2):
        if depth == 0:
            return self.pick(*INTEGERS)

        def x():
            return self.integer(depth - 1)

        def other():
            return self.pick(x, x, "3", "-2", "7", *self.counters)

        operator = self.pick("+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>")
        return self.pick(
            x,
            lambda: f"({x()} {operator} {other()})",
            lambda: f"({other()} {operator} {x()})",
            lambda: f"{self.pick('abs', '-', '~')}({x()})",
            lambda: f"({x()} if {self.test(depth - 1)} else {x()})",
            lambda: f"({x()} + ({self.real(0)} > {self.real(0)}))",
        )

    def test(self, depth=2):
        def relation():
            return self.pick("<", "<=", ">", ">=", "==", "!=")

        simple = [
            lambda: f"{self.real(depth // 2)} {relation()} {self.pick(self.real(0), '0.5')}",
            lambda: (
                f"{self.integer(depth // 2)} {relation()} {self.pick('n', '2', *self.counters)}"
            ),
            lambda: f"{self.pick('m', *self.counters)} % 2",
            lambda: f"-1 {relation()} {self.real(0)} {relation()} {self.real(0)}",
            lambda: f"{self.integer(0)} {self.pick('in', 'not in')} (0, 1, 5)",
            lambda: self.pick("True", "False", "n"),
        ]
        compound = [
            lambda: f"({self.test(depth - 1)} {self.pick('and', 'or')} {self.test(depth - 1)})",
            lambda: f"(not {self.test(depth - 1)})",
        ]
        return self.pick(*simple, *(2 * compound if depth > 0 else []))

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def block(self, depth, in_loop):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            lines += self.statement(depth, in_loop)
        if self.random.random() < 0.3:
            jumps = ["break", "continue"] * 2 if in_loop else []
            lines.append(self.pick(*jumps, lambda: f"return {self.real(1)}, {self.integer(1)}"))
        return ["    " + line for line in lines]

    def statement(self, depth, in_loop):
        simple = [
            lambda: [f"{self.pick(*REALS)} {self.pick('=', '+=', '-=')} {self.real()}"],
            lambda: [f"{self.pick(*INTEGERS)} {self.pick('=', '+=', '^=')} {self.integer()}"],
            lambda: [f"a, b, m = b, {self.real(1)}, n"],
            lambda: [f"steps += {self.pick('1', *self.counters)}"],
            lambda: [f"kept[{self.pick(0, 1)}] += {self.real(1)}"],
            *(lambda name=name: [f"c, n = {name}(a, c, m)"] for name in self.helpers),
        ]
        compound = [
            lambda: self.branch(depth - 1, in_loop),
            lambda: self.branch(depth - 1, in_loop),
            lambda: self.loop(depth - 1, in_loop),
        ]
        return self.pick(*simple, *(2 * compound if depth > 0 else []))

    def branch(self, depth, in_loop):
        lines = [f"if {self.test()}:", *self.block(depth, in_loop)]
        if self.random.random() < 0.25:
            lines += [f"elif {self.test()}:", *self.block(depth, in_loop)]
        if self.random.random() < 0.5:
            lines += ["else:", *self.block(depth, in_loop)]
        return lines

    def loop(self, depth, in_loop):
        k = self.fresh("k")
        head = self.pick(
            [f"for {k} in range({self.pick(0, 1, 3)}):"],
            [f"for {k} in range({self.integer(1)} % 4):"],
            [f"for {k} in range(5, {self.integer(1)} % 4, -2):"],
            [f"for {k} in (2, 5):"],
            [f"for {k} in unroll(range(m % 6), 2):"],
            [f"for {k} in range(2):", f"    kept[{k}] += [a, b][{k} - 1]"],
            [f"{k} = 0", f"while {k} < 3 and {self.test()}:", f"    {k} += 1"],
            [f"{k} = 0", "while True:", f"    {k} += 1", f"    if {k} > 3:", "        break"],
        )
        self.counters.append(k)
        lines = head + self.block(depth, True)
        self.counters.pop()
        return lines + (["else:", *self.block(0, in_loop)] if self.random.random() < 0.2 else [])

    def function(self, name, depth):
        lines = ["c, n, steps, kept = a - b, m + 1, 0, [a, b]"]
        for _ in range(3):
            lines += self.statement(depth, False)
        lines.append("return a + c + kept[0] - kept[1], m ^ n + steps")
        return "\n    ".join([f"def {name}(a, b, m):", *lines]) + "\n"


def source(seed):
    """It defines `function`, and needs the names `Real` and `unroll`."""
    writer = Writer(seed)
    helper = writer.function("helper", 1)
    writer.helpers.append("helper")
    return helper + writer.function("function", 3)
