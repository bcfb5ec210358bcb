"""What every benchmark shares: how a call is timed and how a table is printed."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence


def cpu_ms(call: Callable[[], object], repeats: int = 9) -> float:
    """Return the median CPU time of a call, after one that warms it up."""
    call()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return statistics.median(times) * 1000


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, with floats to three significant digits."""

    def cell(item: object) -> str:
        return f"{float(f'{item:.3g}'):g}" if isinstance(item, float) else str(item)

    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
