package foxglove

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/internal/format/ros"
	"github.com/pointglass/pointglass/source/foxglove/internal/protocol"
	"github.com/pointglass/pointglass/source/internal/rosframe"
)

// maxAdvertised and maxName bound what a server can make the client remember.
const (
	maxAdvertised = 4096
	maxName       = 1024
)

// session is what is known of one connection. The camera's mutex guards it.
type session struct {
	conn         *protocol.Conn
	capabilities []string
	channels     map[uint64]rosframe.Topic
	described    []capture.Topic
	services     map[uint32]protocol.Service

	// lastID numbers subscriptions and calls. No number is used twice, so a
	// message that is still on its way cannot pass for a new topic's.
	lastID        uint32
	subscriptions map[uint32]uint64
	subscribed    time.Time
	calls         map[uint32]chan protocol.Event

	// unchosen is why there is no topic. heard says that the topic has spoken.
	unchosen  error
	heard     bool
	complaint string
	// capture is the service that makes the topic's camera take a frame.
	capture    *protocol.Service
	colorSpace string
}

func (c *camera) run() {
	defer close(c.stopped)
	for delay := c.tuning.firstRetry; ; delay = min(2*delay, c.tuning.lastRetry) {
		start := time.Now()
		err := c.connect()
		if c.failFast {
			c.stop(err)
		}
		c.mu.Lock()
		c.session, c.outage = nil, fmt.Sprintf("No connection to %s: %v. Trying again; is foxglove_bridge running there?", c.name, err)
		c.wake()
		c.mu.Unlock()
		if time.Since(start) > c.tuning.lastRetry {
			delay = c.tuning.firstRetry
		}
		select {
		case <-c.ctx.Done():
			return
		case <-time.After(delay):
		}
	}
}

// connect serves one connection until it fails.
func (c *camera) connect() error {
	conn, err := protocol.Dial(c.ctx, c.url, c.tuning.Limits)
	if err != nil {
		return err
	}
	defer conn.Close()
	if c.failFast {
		defer time.AfterFunc(c.tuning.Silence, c.failWithoutTopic).Stop()
	}
	var buffer []byte
	for {
		var e protocol.Event
		if e, buffer, err = conn.Read(buffer); err != nil {
			return err
		}
		c.mu.Lock()
		switch {
		case e.Op == "serverInfo" && c.session == nil:
			c.begin(conn, e.Capabilities)
		case c.session == nil:
		case e.Op == protocol.OpMessageData:
			buffer = c.receive(e, buffer)
		default:
			err = c.handle(e)
		}
		c.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

func (c *camera) failWithoutTopic() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil && c.session.unchosen != nil {
		c.stop(c.session.unchosen)
	}
}

func (c *camera) begin(conn *protocol.Conn, capabilities []string) {
	c.session = &session{
		conn: conn, capabilities: capabilities, channels: map[uint64]rosframe.Topic{}, services: map[uint32]protocol.Service{},
		subscriptions: map[uint32]uint64{}, calls: map[uint32]chan protocol.Event{},
	}
	c.choose()
}

// receive files a message, and returns the buffer for the next one.
func (c *camera) receive(e protocol.Event, buffer []byte) []byte {
	s := c.session
	channel, subscribed := s.subscriptions[e.Subscription]
	if !subscribed {
		return buffer
	}
	topic := s.channels[channel]
	s.heard = s.heard || topic == c.inbox.selection.Main
	c.wake()
	return c.inbox.put(topic, e.Data, buffer, time.Now())
}

func (c *camera) handle(e protocol.Event) error {
	s := c.session
	switch e.Op {
	case "advertise", "unadvertise":
		s.updateChannels(e)
		if len(s.channels) <= maxAdvertised {
			c.choose()
		}
	case "advertiseServices", "unadvertiseServices":
		for _, id := range e.ServiceIDs {
			delete(s.services, id)
		}
		for _, service := range e.Services {
			if isCapture(service) && len(service.Name)+len(service.Request.Encoding) <= maxName {
				s.services[service.ID] = service
			}
		}
		s.findCapture(c.inbox.selection.Main)
	case protocol.OpServiceResponse, "serviceCallFailure":
		if answer := s.calls[e.CallID]; answer != nil {
			delete(s.calls, e.CallID)
			e.Data = slices.Clone(e.Data)
			answer <- e
		}
	case "parameterValues":
		for _, p := range e.Parameters {
			if p.Name == colorSpaceParameter(c.inbox.selection) {
				_ = json.Unmarshal(p.Value, &s.colorSpace) // anything but a string leaves the default
			}
		}
	case "status":
		if e.Level > 0 {
			s.complaint = e.Message
		}
	}
	if len(s.channels) > maxAdvertised || len(s.services) > maxAdvertised {
		return fmt.Errorf("the server advertises more than %d sensor topics or capture services, which is the limit", maxAdvertised)
	}
	return nil
}

func (s *session) updateChannels(e protocol.Event) {
	// A channel's subscription ends with it.
	forget := func(id uint64) {
		delete(s.channels, id)
		maps.DeleteFunc(s.subscriptions, func(_ uint32, channel uint64) bool { return channel == id })
	}
	for _, id := range e.ChannelIDs {
		forget(id)
	}
	for _, channel := range e.Channels {
		topic, usable := rosframe.NewTopic(channel.Topic, channel.SchemaName, channel.Encoding)
		if topic == s.channels[channel.ID] {
			continue
		}
		if forget(channel.ID); usable && topic.Type != ros.TypeString && len(topic.Name) <= maxName {
			s.channels[channel.ID] = topic
		}
	}
}

func (s *session) topics() []rosframe.Topic {
	return slices.SortedFunc(maps.Values(s.channels), func(a, b rosframe.Topic) int { return cmp.Compare(a.Name, b.Name) })
}

// choose brings the subscriptions into line with what is wanted and on offer.
func (c *camera) choose() {
	s := c.session
	topics := s.topics()
	selection, err := rosframe.Choose(topics, cmp.Or(c.asked, c.watched))
	if err != nil && c.asked == "" {
		selection, err = rosframe.Choose(topics, "")
	}
	s.unchosen, s.described = err, rosframe.Describe(topics)
	if selection != c.inbox.selection {
		s.heard = s.heard && selection.Main == c.inbox.selection.Main
		c.inbox.reset(selection)
		c.trouble, s.colorSpace = "", ""
	}

	missing := map[rosframe.Topic]bool{selection.Main: true, selection.Color: true, selection.Info: true}
	for id, channel := range s.subscriptions {
		if topic := s.channels[channel]; missing[topic] {
			delete(missing, topic)
		} else {
			delete(s.subscriptions, id)
			s.conn.Send(protocol.Unsubscribe(id))
		}
	}
	if missing[selection.Main] {
		s.askColorSpace(selection)
	}
	for _, channel := range slices.Sorted(maps.Keys(s.channels)) {
		if topic := s.channels[channel]; missing[topic] {
			delete(missing, topic)
			s.lastID++
			s.subscriptions[s.lastID], s.subscribed = channel, time.Now()
			s.conn.Send(protocol.Subscribe(s.lastID, channel))
		}
	}
	s.findCapture(selection.Main)
}
