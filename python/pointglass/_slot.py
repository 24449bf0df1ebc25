"""One slot of a feed's ring."""

import contextlib
from collections.abc import Iterable, Sequence

from . import _cuda
from ._layout import Plan
from ._memory import DeviceMemory, Event, HostMemory, Memory, Shared, room_for

_HOST = contextlib.nullcontext()


def current(device: _cuda.Device | None) -> contextlib.AbstractContextManager[None]:
    """Make a device current, if there is one."""
    return device or _HOST


class Slot:
    """A frame's memory, with one writer or any number of readers. Its device must be current for each write."""

    plan: Plan

    def __init__(self) -> None:
        # These three belong to the server's lock.
        self.users = 0
        self.number = 0
        self.published = 0
        # In the order of the plan's names.
        self.memory: list[Memory] = []
        # Follows the last write, which was on _stream. A frame in host memory has none.
        self.event: Event | None = None
        self._stream: int | None = None

    def objects(self) -> list[Shared]:
        """Return what a viewer opens to read the slot in place."""
        return [*self.memory, self.event] if self.event else [*self.memory]

    def arrange(self, plan: Plan, places: Sequence[_cuda.Device | None], device: _cuda.Device | None) -> None:
        """Make room for a frame whose channels are each on the host or on `device`."""
        if self.event and self.event.device is not device:
            self.event.retired = True
            self.event = self._stream = None
        if device and not self.event:
            self.event = Event(device)
        self.plan = plan
        while len(self.memory) > len(places):
            self.memory.pop().retired = True
        for i, ((_, size), place) in enumerate(zip(plan.spans, places, strict=True)):
            if i < len(self.memory):
                if self.memory[i].fits(size, place):
                    continue
                self.memory.pop(i).retired = True
            self.memory.insert(i, DeviceMemory(room_for(size), place) if place else HostMemory(room_for(size)))

    def begin(self, streams: Iterable[int]) -> None:
        """Order streams after the slot's last write, which no viewer may have waited for."""
        if self.event and self._stream:
            for stream in streams:
                if stream != self._stream or stream == _cuda.PER_THREAD_STREAM:
                    _cuda.call("cuStreamWaitEvent", stream, self.event.native, 0)

    def finish(self, streams: Iterable[int]) -> None:
        """Record the event after the work now enqueued on all the streams."""
        if self.event:
            for i, stream in enumerate(streams):
                if i:
                    _cuda.call("cuStreamWaitEvent", stream, self.event.native, 0)
                _cuda.call("cuEventRecord", self.event.native, stream)
                self._stream = stream

    def retire(self) -> None:
        """Give the slot's objects up."""
        for each in self.objects():
            each.retired = True
        self.memory, self.event = [], None
