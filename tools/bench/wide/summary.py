"""The outcomes of rows, and what they add up to."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

FLOOR = "floor"


@dataclass(frozen=True)
class Outcome:
    """Seconds a call and faults, under the names Variate, floor and LIBRARY:SETTING."""

    label: str
    device: str
    is_large: bool
    seconds: dict[str, float]
    faults: dict[str, str]

    def best(self, library: str = "") -> tuple[float, str] | None:
        """The time and the name of that library's fastest setting, or else of any peer's."""
        names = [name for name in self.seconds if name.startswith(library)]
        if not library:
            names = [name for name in names if name != "Variate" and not name.startswith(FLOOR)]
        return min(((self.seconds[name], name) for name in names), default=None)

    def ratio(self, library: str = "") -> float | None:
        """Above 1 where Variate is the faster."""
        best = self.best(library)
        return best[0] / self.seconds["Variate"] if best and "Variate" in self.seconds else None

    def line(self) -> str:
        """The label, our time, the best peer and its time, the ratio and the share of the floor."""
        seconds, peer = self.best() or (None, "-")
        ratio, share = self.ratio(), self.ratio(FLOOR)
        return (
            f"{self.label:58.58} {_duration(self.seconds.get('Variate')):>8} "
            f"{peer.split(':')[0]:8.8}{_duration(seconds):>8} "
            f"{f'{ratio:.3f}' if ratio else '-':>8} {f'{share:.2f}' if share else '':>5}"
        ).rstrip()


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    unit, scale = ("us", 1e6) if seconds < 1e-3 else ("ms", 1e3) if seconds < 1 else ("s", 1)
    return f"{seconds * scale:.{2 if seconds * scale < 10 else 1}f}{unit}"


def _mean(outcomes: list[Outcome], library: str) -> str:
    ratios = [ratio for each in outcomes if (ratio := each.ratio(library))]
    mean = f"{statistics.geometric_mean(ratios):.2f}" if ratios else "-"
    return f"geometric mean against {library or 'the best peer'}: {mean} over {len(ratios)} rows"


def summary(outcomes: list[Outcome], most_rows: int | None = None) -> Iterator[str]:
    """The lines for one device: the worst rows first, then the faults and the totals."""
    timed = [each for each in outcomes if "Variate" in each.seconds]
    yield f"{'row':58} {'Variate':>8} {'best peer':16} {'ratio':>8} floor"
    for each in sorted(timed, key=lambda each: each.ratio() or float("inf"))[:most_rows]:
        yield each.line()
    left_out: dict[tuple[str, str], list[str]] = {}
    for each in outcomes:
        for name, fault in each.faults.items():
            if name != "Variate":
                left_out.setdefault((name.split(":")[0], fault[:45]), []).append(each.label)
    for (library, fault), labels in left_out.items():
        yield f"left out {len(labels)}x: {library}: {fault} ({labels[0]})"[:109]
    for each in outcomes:
        if "Variate" in each.faults:
            yield f"VARIATE FAILED: {each.label}\n    {each.faults['Variate']}"
    ratios = [ratio for each in timed if (ratio := each.ratio())]
    won = sum(ratio >= 1 for ratio in ratios)
    yield (
        f"won {won} of {len(ratios)} rows ({won / max(1, len(ratios)):.0%}); "
        f"{len(timed) - len(ratios)} more have no peer"
    )
    yield _mean(timed, "PyTorch" if outcomes[0].device == "cuda" else "NumPy")
    yield _mean(timed, "")
    large = [each for each in timed if each.is_large]
    reached = sum((each.ratio() or 0) >= 2 or (each.ratio(FLOOR) or 0) >= 0.9 for each in large)
    yield f"{reached} of {len(large)} large rows reach twice their best peer or 0.9 of their floor"
