package window_test

import (
	"net/url"
	"time"

	"github.com/ebitengine/purego"

	"github.com/pointglass/pointglass/internal/testenv"
)

// xEvent is Xlib's, in longs.
type xEvent [24]uint64

// drop gives the window a file as a file manager does, by the XDND protocol.
func (u *user) drop(path string) {
	u.t.Helper()
	library, err := purego.Dlopen("libX11.so.6", purego.RTLD_NOW)
	if err != nil {
		testenv.NoTool(u.t, err)
	}
	var (
		openDisplay                 func(name *byte) uintptr
		closeDisplay, root, pending func(display uintptr) uint64
		createWindow                func(display uintptr, parent, x, y, width, height, border, borderColor, background uint64) uint64
		internAtom                  func(display uintptr, name string, onlyIfExists bool) uint64
		setOwner                    func(display uintptr, selection, owner, time uint64)
		send                        func(display uintptr, to, propagate, mask uint64, e *xEvent)
		next                        func(display uintptr, e *xEvent)
		setProperty                 func(display uintptr, window, property, kind, bits, mode uint64, data string, n int)
	)
	for name, f := range map[string]any{
		"XOpenDisplay": &openDisplay, "XCloseDisplay": &closeDisplay, "XDefaultRootWindow": &root, "XPending": &pending,
		"XCreateSimpleWindow": &createWindow, "XInternAtom": &internAtom, "XSetSelectionOwner": &setOwner,
		"XSendEvent": &send, "XNextEvent": &next, "XChangeProperty": &setProperty,
	} {
		purego.RegisterLibFunc(f, library, name)
	}
	display := openDisplay(nil)
	if display == 0 {
		u.t.Fatal("cannot open the display a second time")
	}
	defer closeDisplay(display)

	const selectionRequest, selectionNotify, clientMessage, version = 30, 31, 33, 5
	atom := func(name string) uint64 { return internAtom(display, name, false) }
	from, to, uris := createWindow(display, root(display), 0, 0, 1, 1, 0, 0, 0), u.now().xWindow, atom("text/uri-list")
	setOwner(display, atom("XdndSelection"), from, 0)
	send(display, to, 0, 0, &xEvent{0: clientMessage, 4: to, atom("XdndEnter"), 32, from, version << 24, uris})
	send(display, to, 0, 0, &xEvent{0: clientMessage, 4: to, atom("XdndPosition"), 32, from, 0, 300<<16 | 200, 0, atom("XdndActionCopy")})
	send(display, to, 0, 0, &xEvent{0: clientMessage, 4: to, atom("XdndDrop"), 32, from})

	var e xEvent
	for deadline, tick := time.After(patience), time.Tick(5*time.Millisecond); uint32(e[0]) != selectionRequest; {
		select {
		case <-deadline:
			u.t.Fatal("the window never asked for what was dropped")
		case <-tick:
			if uint32(pending(display)) > 0 {
				next(display, &e)
			}
		}
	}
	requestor, selection, target, property, when := e[5], e[6], e[7], e[8], e[9]
	list := (&url.URL{Scheme: "file", Path: path}).String() + "\r\n"
	setProperty(display, requestor, property, uris, 8, 0, list, len(list))
	send(display, requestor, 0, 0, &xEvent{0: selectionNotify, 4: requestor, selection, target, property, when})
	// This flushes.
	pending(display)
	// The window answers the source, which must still be there.
	u.awaitSource(path)
}
