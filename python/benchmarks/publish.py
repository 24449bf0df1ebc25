"""Stream frames of points and colours to a feed, and time `publish` with and without a viewer attached.

PYTHONPATH=python python3 python/benchmarks/publish.py torch --name bench --seconds 10 --rate 60
"""

import argparse
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import pointglass


def make_scene(library: str, width: int, height: int) -> tuple[Any, Any, Callable[[float], object]]:
    """Return a rippled wall a metre away, its colours, and a function that enqueues moving it by so many mm."""
    numpy = importlib.import_module("numpy")
    y, x = numpy.mgrid[-0.5 : 0.5 : height * 1j, -0.6 : 0.6 : width * 1j]
    ripple = numpy.sin(25 * x) * numpy.cos(25 * y)
    points = (1000 * numpy.dstack([x, y, 1 + 0.03 * ripple])).astype("float32")
    colors = (255 * numpy.dstack([x / 1.2 + 0.5, y + 0.5, ripple / 2 + 0.5])).astype("uint8")
    module = importlib.import_module(library)
    if library == "torch":
        points, colors = module.from_numpy(points).cuda(), module.from_numpy(colors).cuda()
    else:
        points, colors = module.asarray(points), module.asarray(colors)
    return points, colors, lambda step: module.add(points, step, out=points)


def summary(seconds: list[float]) -> dict[str, float]:
    """Return the count, the median and the 99th percentile."""
    ms = sorted(1000 * each for each in seconds)
    return {
        "frames": len(ms),
        "median_ms": round(statistics.median(ms), 4),
        "p99_ms": round(ms[len(ms) * 99 // 100], 4),
    }


def main() -> None:
    """Print one JSON object."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library", choices=["torch", "cupy", "numpy"])
    parser.add_argument("--name", default="bench", help="the feed's name")
    parser.add_argument("--seconds", type=float, default=10, help="how long to stream once a viewer has attached")
    parser.add_argument("--rate", type=float, default=60, help="frames a second")
    parser.add_argument("--grid", default="2448x2048", metavar="WxH")
    parser.add_argument("--wait", type=float, default=30, help="how many seconds to wait for a viewer")
    arguments = parser.parse_args()
    width, height = map(int, arguments.grid.split("x"))
    points, colors, move = make_scene(arguments.library, width, height)
    times: dict[str, list[float]] = {"without_viewer": [], "with_viewer": []}

    def stream(feed: pointglass.Feed, seconds: float) -> None:
        start = time.perf_counter()
        for i in range(round(seconds * arguments.rate)):
            move(0.5 if i // 60 % 2 else -0.5)
            watched, before = feed.viewers, time.perf_counter()
            feed.publish(points=points, colors=colors, unit="mm")
            after = time.perf_counter()
            times["with_viewer" if watched else "without_viewer"].append(after - before)
            time.sleep(max(0, start + (i + 1) / arguments.rate - after))

    # Under a name of its own, so that a viewer that started first does not attach yet.
    with pointglass.Feed(arguments.name + "-unwatched") as feed:
        stream(feed, min(2, arguments.seconds))
    with pointglass.Feed(arguments.name) as feed:
        print(f"Waiting for `viewer feed:{feed.name}`.", file=sys.stderr)
        if feed.wait_for_viewer(arguments.wait):
            stream(feed, arguments.seconds)
    results = {name: summary(seconds) if seconds else None for name, seconds in times.items()}
    print(json.dumps({"library": arguments.library, "grid": arguments.grid, "rate": arguments.rate, **results}))


if __name__ == "__main__":
    main()
