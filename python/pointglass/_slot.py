"""One slot of a feed's ring."""

import ctypes
from collections.abc import Iterable

from . import _cuda
from ._arrays import View
from ._memory import DeviceMemory, Event, HostMemory, Memory, Shared, room_for
from ._route import Route


class Slot:
    """A frame's memory, with one writer or any number of readers. Its device must be current for each write."""

    def __init__(self) -> None:
        # These three belong to the server's lock.
        self.users = 0
        self.number = 0
        self.published = 0
        # What the slot is arranged for, and the end of its frame message.
        self.route: Route | None = None
        self.ending = b""
        # In the order of the plan's names.
        self.memory: list[Memory] = []
        # Follows the last write, which was on _stream. A frame in host memory has none.
        self.event: Event | None = None
        self._stream: int | None = None

    def objects(self) -> list[Shared]:
        """Return what a viewer opens to read the slot in place."""
        return [*self.memory, self.event] if self.event else [*self.memory]

    def _arrange(self, route: Route) -> None:
        self.route, plan, places, device = None, route.plan, route.places, route.device
        if self.event and self.event.device is not device:
            self.event.retired = True
            self.event = self._stream = None
        if device and not self.event:
            self.event = Event(device)
        while len(self.memory) > len(places):
            self.memory.pop().retired = True
        for i, ((_, size), place) in enumerate(zip(plan.spans, places, strict=True)):
            if i < len(self.memory):
                if self.memory[i].fits(size, place):
                    continue
                self.memory.pop(i).retired = True
            self.memory.insert(i, DeviceMemory(room_for(size), place) if place else HostMemory(room_for(size)))
        event = f'"event":{self.event.id},' if self.event else ""
        self.route, self.ending = route, (event + plan.template % tuple(each.id for each in self.memory)).encode()

    def write(self, route: Route, views: list[View]) -> None:
        """Copy a frame into the slot. On a device that only enqueues."""
        self.begin(route, route.streams)
        try:
            for i, (first, size, stream) in enumerate(route.copies):
                if size and stream:
                    _cuda.call("cuMemcpyAsync", self.memory[i].address, views[i][0] + first, size, stream)
                elif size:
                    ctypes.memmove(self.memory[i].address, views[i][0] + first, size)
        finally:
            self.finish(route.streams)

    def begin(self, route: Route, streams: Iterable[int]) -> None:
        """Make room for a frame, and order streams after the last write, which no viewer may have waited for."""
        if self.route is not route:
            self._arrange(route)
        if self.event and self._stream:
            for stream in streams:
                if stream != self._stream or stream == _cuda.PER_THREAD_STREAM:
                    _cuda.call("cuStreamWaitEvent", stream, self.event.native, 0)

    def finish(self, streams: Iterable[int]) -> None:
        """Record the event after the work now enqueued on all the streams."""
        if self.event:
            recorded = False
            for stream in streams:
                if recorded:
                    _cuda.call("cuStreamWaitEvent", stream, self.event.native, 0)
                _cuda.call("cuEventRecord", self.event.native, stream)
                recorded, self._stream = True, stream

    def retire(self) -> None:
        """Give the slot's objects up."""
        for each in self.objects():
            each.retired = True
        self.route, self.memory, self.event = None, [], None
