"""The show function."""

import os
import shutil
import subprocess
import threading
import time
from typing import Any

from ._errors import FeedError
from ._feed import Feed

# How many seconds a new viewer may take to fetch its first frame before show returns regardless.
_PATIENCE = 30.0

_lock = threading.Lock()
_feed: Feed | None = None
_viewer: "subprocess.Popen[bytes] | None" = None


def _start(feed: Feed) -> "subprocess.Popen[bytes]":
    wanted = os.environ.get("POINTGLASS_VIEWER") or "viewer"
    program = shutil.which(wanted)
    if program is None:
        raise FeedError(f"cannot find {wanted!r}: put Pointglass's viewer on PATH, or its path in POINTGLASS_VIEWER")
    server = feed._server
    server.delivered = False
    try:
        viewer = subprocess.Popen([program, f"feed:{feed.name}"], stdin=subprocess.DEVNULL)
    except OSError as error:
        raise FeedError(f"cannot start {program}: {error}") from error
    deadline = time.monotonic() + _PATIENCE
    with server.changed:
        while not server.delivered and viewer.poll() is None and time.monotonic() < deadline:
            server.changed.wait(0.05)
    if not server.delivered and viewer.returncode:
        raise FeedError(f"{program} ended with code {viewer.returncode} before it took the frame: see its message")
    return viewer


def show(*, block: bool = False, **frame: Any) -> None:
    """Show a frame, given as for `Feed.publish`, and start the viewer unless an earlier call's is still open.

    A call that starts the viewer returns once that has the frame, so the picture outlives the program. With
    `block`, the call returns when the window is closed.
    """
    global _feed, _viewer
    with _lock:
        if _feed is None or _feed._server.closed:
            _feed, _viewer = Feed(f"show-{os.getpid()}", keep=True), None
        _feed.publish(**frame)
        if _viewer is None or _viewer.poll() is not None:
            _viewer = _start(_feed)
        viewer = _viewer
    if block:
        viewer.wait()
