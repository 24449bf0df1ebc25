#!/usr/bin/python3
"""Time `viewer info` against Open3D's read call, and measure its peak memory.

Needs Debian's python3-open3d and time. Open3D writes the files, so that neither
reader meets a layout of ours. The two readers alternate, and the best run of
each counts, because other load only ever adds time.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# A wavy surface with sensor noise, which compresses about as a real scan does.
WRITE = """
import sys, numpy as np, open3d as o3d
path, n = sys.argv[1], int(sys.argv[2])
rng, i = np.random.default_rng(1), np.arange(n)
x, y = i % 2448 / 2448 - 0.5, i / n - 0.5
z = 1 + 0.1 * np.sin(9 * x) * np.cos(7 * y) + rng.normal(0, 2e-4, n)
points = np.stack([x * z, y * z, z], 1)
shade = np.clip(0.5 + points * [1, 1, 0] + rng.normal(0, 0.01, (n, 3)), 0, 1)
cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
cloud.colors = o3d.utility.Vector3dVector(shade)
assert o3d.io.write_point_cloud(path, cloud, compressed="compressed" in path)
"""

READ = """
import sys, time, open3d as o3d
start = time.perf_counter()
cloud = o3d.io.read_point_cloud(sys.argv[1])
print(time.perf_counter() - start)
assert len(cloud.points) == int(sys.argv[2])
"""

# The name of each file, and the bytes that one of its points decodes to.
FILES = {"binary.ply": 16, "binary.pcd": 16, "compressed.pcd": 16, "text.xyz": 12}


def open3d(script: str, path: Path, points: int) -> str:
    """Run a script in a process of its own, and return what it printed."""
    command = [sys.executable, "-c", script, str(path), str(points)]
    return subprocess.check_output(command, text=True)


def info(viewer: Path, path: Path) -> tuple[float, int]:
    """Return the seconds and the peak resident bytes of the whole process."""
    command = ["/usr/bin/time", "-f", "%M", str(viewer.resolve())]
    command += ["info", "--backend=cpu", str(path)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, 1024 * int(done.stderr.split()[-1])


def measure(viewer: Path, path: Path, points: int, runs: int) -> str:
    """Return the table's row for one kind of file."""
    small = path.with_stem(path.stem + "-tenth")
    open3d(WRITE, path, points)
    open3d(WRITE, small, points // 10)
    # Writing back the new files would otherwise compete with the readers.
    os.sync()
    ours, tenths, theirs = [], [], []
    for _ in range(runs):
        ours.append(info(viewer, path))
        tenths.append(info(viewer, small)[0])
        theirs.append(float(open3d(READ, path, points)))
    best, peak = min(run[0] for run in ours), max(run[1] for run in ours)
    cells = [
        f"{path.name}, {path.stat().st_size / 1e6:.0f} MB",
        f"{best:.2f} s",
        f"{min(theirs):.2f} s",
        f"{best / min(theirs):.2f}",
        f"{peak / 1e6:.0f} MB, {peak / points / FILES[path.name]:.1f}x",
        f"{best / min(tenths):.1f}x",
    ]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    """Print the table of docs/formats.md."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("viewer", type=Path, help="the program, such as bin/viewer")
    parser.add_argument("--points", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    if not importlib.util.find_spec("open3d") or not Path("/usr/bin/time").exists():
        sys.exit("This needs Open3D and GNU time: sudo apt-get install python3-open3d time")
    print(
        "| file | `viewer info` | Open3D's read | ratio "
        "| peak memory, against decoded | time against a tenth of the points |"
    )
    print("| --- " * 6 + "|")
    for name in FILES:
        with tempfile.TemporaryDirectory() as folder:
            row = measure(args.viewer, Path(folder, name), args.points, args.runs)
        print(row, flush=True)


if __name__ == "__main__":
    main()
