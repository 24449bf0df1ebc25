package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Conn is one end of a connection. One goroutine may receive while another sends.
type Conn struct {
	socket       *net.UnixConn
	raw          syscall.RawConn
	data, rights []byte
}

// newConn closes the socket if it fails.
func newConn(socket *net.UnixConn) (*Conn, error) {
	var peer *unix.Ucred
	var refusal error
	raw, err := socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { peer, refusal = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	}
	if err = cmp.Or(err, refusal); err == nil && int(peer.Uid) != user() {
		err = fmt.Errorf("the other end belongs to user %d: run both as the same user", peer.Uid)
	}
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &Conn{socket, raw, make([]byte, MaxMessage), make([]byte, unix.CmsgSpace(4*MaxChannels))}, nil
}

// Send sends a message, with a descriptor for each host memory that it opens.
func (c *Conn) Send(m Message, fds ...int) error {
	m.Version = Version
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return c.SendBytes(data, fds...)
}

// SendBytes is Send for a message that is encoded already.
func (c *Conn) SendBytes(data []byte, fds ...int) error {
	var rights []byte
	if len(fds) > 0 {
		rights = unix.UnixRights(fds...)
	}
	_, _, err := c.socket.WriteMsgUnix(data, rights, nil)
	return err
}

// Receive waits for a message. The caller closes the descriptors, with CloseAll.
func (c *Conn) Receive() (m Message, fds []int, err error) {
	n, rights, flags, _, err := c.socket.ReadMsgUnix(c.data, c.rights)
	if err != nil {
		return m, nil, err
	}
	controls, _ := unix.ParseSocketControlMessage(c.rights[:rights])
	for _, control := range controls {
		some, _ := unix.ParseUnixRights(&control)
		fds = append(fds, some...)
	}
	malformed := json.Unmarshal(c.data[:n], &m)
	switch {
	case n == 0:
		err = io.EOF
	case flags&(unix.MSG_TRUNC|unix.MSG_CTRUNC) != 0:
		err = Violation("a message has more than %d bytes or %d descriptors", MaxMessage, MaxChannels)
	case m.Version != 0 && m.Version != Version:
		err = Violation("version %d met version %d: use the same release of Pointglass at both ends", m.Version, Version)
	case malformed != nil:
		err = Violation("%v", malformed)
	case m.Version == 0:
		err = Violation("a message has no version")
	}
	if err != nil {
		CloseAll(fds)
		return Message{}, nil, err
	}
	return m, fds, nil
}

// HungUp says whether an error means that the other end has closed the connection or died.
func HungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, unix.ECONNRESET) || errors.Is(err, unix.EPIPE)
}

// CloseAll closes descriptors.
func CloseAll(fds []int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}

// Silent waits for so long, and says whether the other end has neither hung up
// nor sent anything. The runtime's timers are too coarse for the wait.
func (c *Conn) Silent(wait time.Duration) bool {
	events := 0
	err := c.raw.Control(func(fd uintptr) {
		timeout := unix.NsecToTimespec(wait.Nanoseconds())
		for failure := error(unix.EINTR); errors.Is(failure, unix.EINTR); {
			events, failure = unix.Ppoll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, &timeout, nil)
		}
	})
	return err == nil && events == 0
}

// Interrupt makes Receive fail from now on, without telling the other end.
func (c *Conn) Interrupt() { _ = c.socket.SetDeadline(time.Unix(1, 0)) }

// Close hangs up. It is safe twice.
func (c *Conn) Close() { _ = c.socket.Close() }
