"""Where a feed's socket is, and who may use it."""

import contextlib
import fcntl
import os
import re
import socket
import stat
import struct
import time
from pathlib import Path

from ._errors import FeedError

_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,47}")
_LONGEST_PATH = 107


def locate(name: str) -> Path:
    """Return the path of a feed's socket."""
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise ValueError(
            f"{name!r} cannot name a feed: use 1 to 48 letters, digits, '_', '.' and '-', "
            "and start with neither of the last two"
        )
    runtime = Path(os.environ.get("XDG_RUNTIME_DIR", ""))
    folder = runtime / "pointglass" if runtime.is_absolute() else Path(f"/tmp/pointglass-{os.geteuid()}")
    path = folder / f"{name}.sock"
    if len(bytes(path)) > _LONGEST_PATH:
        raise FeedError(f"{path} is too long for a socket: shorten the feed's name or XDG_RUNTIME_DIR")
    return path


def is_own(connection: socket.socket) -> bool:
    """Say whether the other end belongs to this user."""
    _, uid, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return bool(uid == os.geteuid())


def _listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as probe:
        # A stopped producer's backlog fills up, and a blocking connect would wait for it.
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except (ConnectionRefusedError, FileNotFoundError):
            return False
        except BlockingIOError:
            pass
    return True


def _lock(folder: int) -> bool:
    """Keep two starting producers from removing each other's sockets. Give up on a holder that has been stopped."""
    for _ in range(200):
        with contextlib.suppress(OSError):
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(0.005)
    return False


def listen(path: Path) -> socket.socket:
    """Claim a feed's name, and remove the sockets that killed producers left."""
    try:
        with contextlib.suppress(FileExistsError):
            path.parent.mkdir(0o700)
        info = path.parent.lstat()
        if not stat.S_ISDIR(info.st_mode) or info.st_mode & 0o077 or info.st_uid != os.geteuid():
            raise FeedError(
                f"{path.parent} must be a folder of your own with mode 0700: remove it, or set XDG_RUNTIME_DIR"
            )
        with contextlib.ExitStack() as always, contextlib.ExitStack() as on_failure:
            folder = os.open(path.parent, os.O_RDONLY)
            always.callback(os.close, folder)
            for each in path.parent.glob("*.sock") if _lock(folder) else [path]:
                if each.is_socket() and not _listening(each):
                    each.unlink(missing_ok=True)
            if path.is_socket():
                raise FeedError(f"a feed named {path.stem!r} is running already: end it, or choose another name")
            listener = on_failure.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            listener.bind(str(path))
            path.chmod(0o600)
            listener.listen(128)
            listener.setblocking(False)
            on_failure.pop_all()
            return listener
    except OSError as error:
        raise FeedError(f"cannot listen at {path} (is XDG_RUNTIME_DIR writable?): {error}") from error
