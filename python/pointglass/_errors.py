"""The package's own exception."""


class FeedError(RuntimeError):
    """The socket, the CUDA driver or the viewer failed. A wrong argument is a TypeError or a ValueError."""
