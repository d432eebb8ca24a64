"""The measurements as Markdown tables and as a chart."""

import math
from dataclasses import dataclass
from html import escape

NOT_PEERS = {"Variate", "plain", "two cores"}
PEERS = ["cuRAND", "oneMKL", "oneMKL, approximate", "PyTorch", "JAX", "CuPy", "NumPy", "C++"]
LIBRARIES = ["Variate", *PEERS]


@dataclass(frozen=True)
class Result:
    """One row. Speeds are in 10^9 values a second, each library's in its fastest setting."""

    label: str
    speeds: dict[str, float]
    settings: dict[str, str]
    tuned_gain: float | None = None
    best_tuning: str = ""

    def ratio(self, library: str) -> float:
        """Above 1 where Variate is the faster."""
        return self.speeds["Variate"] / self.speeds[library]

    def best_peer(self) -> str | None:
        """The fastest other library."""
        peers = set(self.speeds) - NOT_PEERS
        return max(peers, key=self.speeds.__getitem__) if peers else None


@dataclass(frozen=True)
class Section:
    """The rows of one device and size."""

    title: str
    results: list[Result]
    shows_settings: bool = False


def _figure(speed: float) -> str:
    return f"{speed:,.0f}" if speed >= 100 else f"{speed:#.3g}"


def markdown(rows: list[list[str]]) -> str:
    """A table whose first row is its heading, without the columns that are empty."""
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    lines = ["| " + " | ".join(row) + " |" for row in zip(*columns, strict=True)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]]) + "\n"


def _cells(result: Result) -> list[str]:
    speeds, peer = result.speeds, result.best_peer()
    return [
        result.label,
        *(_figure(speeds[name]) if name in speeds else "" for name in LIBRARIES),
        f"{result.ratio('plain'):.2f}" if "plain" in speeds else "",
        f"{result.ratio(peer):.2f} x {peer}" if peer else "",
        f"{1 / result.ratio('two cores'):.2f} x" if "two cores" in speeds else "",
        f"{result.tuned_gain:.2f} x" if result.tuned_gain else "",
    ]


def table(section: Section) -> str:
    """Each library's speed, and then Variate's ratios."""
    ratios = ["ratio to a plain fill", "ratio to the fastest peer", "two cores", "tuned"]
    rows = [["work", *LIBRARIES, *ratios], *map(_cells, section.results)]
    for library in ["Variate", "oneMKL"] if section.shows_settings else []:
        settings = [result.settings.get(library, "") for result in section.results]
        for row, cell in zip(rows, [f"{library}'s engine and method", *settings], strict=True):
            row.append(cell)
    return f"### {section.title}\n\n{markdown(rows)}"


STYLE = """
text { font: 13px system-ui, sans-serif; fill: #24292f }
line { stroke: #d0d7de }
.page { fill: #fff } .ahead { fill: #2a78c5 } .behind { fill: #d9722c }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } line { stroke: #3d444d } .page { fill: #0d1117 }
}
"""
LINE = 21
EVEN_X = 340
DOUBLING = 80


def _x_of(ratio: float) -> float:
    return EVEN_X + DOUBLING * max(-1.2, min(4.0, math.log2(ratio)))


def _text(x: float, y: int, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def chart(section: Section) -> str:
    """An SVG of each row's ratio to its fastest peer, on a logarithmic axis."""
    rows = [(result, peer) for result in section.results if (peer := result.best_peer())]
    bottom = 40 + LINE * len(rows)
    shapes = [_text(12, 22, f"{section.title}: speed over the fastest peer's")]
    for tick in [0.5, 1, 2, 4, 8, 16]:
        x = _x_of(tick)
        shapes.append(f'<line x1="{x:.0f}" x2="{x:.0f}" y1="34" y2="{bottom}"/>')
        shapes.append(_text(x, bottom + 16, f"{tick:g} x", "middle"))
    for place, (result, peer) in enumerate(rows):
        ratio, y = result.ratio(peer), 40 + LINE * place
        left, right = sorted([EVEN_X, _x_of(ratio)])
        kind = "ahead" if ratio >= 1 else "behind"
        shapes += [
            _text(232, y + 12, result.label, "end"),
            f'<rect class="{kind}" x="{left:.0f}" y="{y}" width="{right - left:.1f}" height="15"/>',
            _text(right + 6, y + 12, f"{ratio:.2f} x {peer}"),
        ]
    page = '<rect class="page" width="100%" height="100%"/>'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 790 {bottom + 28}">'
    return "\n".join([head, f"<style>{STYLE}</style>", page, *shapes, "</svg>\n"])
