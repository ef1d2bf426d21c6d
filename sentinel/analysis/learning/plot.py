"""A precision-recall curve as an SVG image, and as text for a terminal."""

from collections.abc import Sequence

from sentinel.model.topics import CurvePoint

SIDE = 300
COLUMNS = 50
ROWS = 10


def as_svg(curve: Sequence[CurvePoint], in_use: CurvePoint) -> str:
    def place(point: CurvePoint) -> tuple[str, str]:
        return f"{point.recall * SIDE:.1f}", f"{(1 - point.precision) * SIDE:.1f}"

    grid = "".join(
        f'<path d="M0 {at}H{SIDE}M{at} 0V{SIDE}" stroke="#ccc"/>'
        f'<text x="-18" y="{SIDE - at + 4}">{at / SIDE:g}</text>'
        f'<text x="{at}" y="{SIDE + 16}">{at / SIDE:g}</text>'
        for at in range(0, SIDE + 1, SIDE // 5)
    )
    line = " ".join(",".join(place(point)) for point in curve if point.recall)
    x, y = place(in_use)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-55 -15 {SIDE + 70} {SIDE + 60}" '
        'role="img" font-family="sans-serif" font-size="12" text-anchor="middle">'
        f"<title>{summary(in_use)}</title>"
        f'<rect x="-55" y="-15" width="100%" height="100%" fill="#fff"/>{grid}'
        f'<text x="{SIDE // 2}" y="{SIDE + 36}">Recall</text>'
        f'<text transform="translate(-40 {SIDE // 2}) rotate(-90)">Precision</text>'
        f'<polyline points="{line}" fill="none" stroke="#1d5fa8" stroke-width="2"/>'
        f'<circle cx="{x}" cy="{y}" r="5" fill="#c2410c"/></svg>\n'
    )


def as_text(curve: Sequence[CurvePoint], in_use: CurvePoint) -> str:
    cells = [[" "] * (COLUMNS + 1) for _ in range(ROWS + 1)]
    for point, mark in [*((point, ".") for point in curve if point.recall), (in_use, "O")]:
        cells[round((1 - point.precision) * ROWS)][round(point.recall * COLUMNS)] = mark
    rows = [f"{1 - n / ROWS:.1f} |{''.join(row)}".rstrip() for n, row in enumerate(cells)]
    axis = ["    +" + "-" * (COLUMNS + 1), f"     0{'recall':^{COLUMNS - 1}}1"]
    return "\n".join(["precision", *rows, *axis])


def summary(point: CurvePoint) -> str:
    return (
        f"At threshold {point.threshold:g}: precision {point.precision:.3f}, "
        f"recall {point.recall:.3f}, F1 {point.f1:.3f}"
    )
