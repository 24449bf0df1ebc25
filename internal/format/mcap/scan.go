package mcap

import (
	"context"
	"errors"
	"hash/crc32"

	"github.com/pointglass/pointglass/format"
	"github.com/pointglass/pointglass/internal/format/fault"
)

const (
	// windowSize is how much is read around a record's head, so that a run of
	// small records costs one system call.
	windowSize = 4 << 10
	// maxDefinition bounds a summary, schema, channel or message index.
	maxDefinition = 256 << 20
)

// scanner builds a Reader's index by walking the data section. It steps over a
// chunk whose message indexes are complete and name known channels, and opens
// any other. That costs one read a chunk, as following the summary would, and
// serves files without a summary or with messages outside chunks as well.
type scanner struct {
	*Reader
	options Options
	schemas map[uint16]Schema

	window      []byte
	windowStart int64

	// The last chunk stays pending until the record after its indexes.
	pending        int64
	pendingEntries []Entry
	indexed        bool
	unknownChannel bool
}

func newScanner(r *Reader, options Options) *scanner {
	return &scanner{Reader: r, options: options, schemas: map[uint16]Schema{}}
}

func (s *scanner) scan(ctx context.Context) error {
	s.readSummary()
	if err := s.tolerate(s.walk(ctx)); err != nil {
		return err
	}
	// The file may have ended between two of the last chunk's indexes.
	s.indexed = false
	return s.settleChunk()
}

// tolerate records the file's first damage, and returns errors of other kinds.
func (s *scanner) tolerate(err error) error {
	if !errors.Is(err, format.ErrBroken) {
		return err
	}
	if s.damage == nil {
		s.damage = err
	}
	return nil
}

func (s *scanner) walk(ctx context.Context) error {
	for offset := int64(len(Magic)); ; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.size-offset < recordHead {
			return s.cutShort()
		}
		head, err := s.peek(offset, recordHead)
		if err != nil {
			return err
		}
		op, length := head[0], le.Uint64(head[1:])
		if op == 0 || (op == opHeader) != (offset == int64(len(Magic))) {
			return fault.Broken("byte %d: a record of type %d cannot stand here", offset, op)
		}
		if op != opMessageIndex {
			if err := s.settleChunk(); err != nil {
				return err
			}
		}
		if op == opChunk {
			s.pending = offset
		}
		if length > uint64(s.size-offset-recordHead) {
			return s.cutShort()
		}
		if op == opDataEnd || op == opFooter {
			return nil
		}
		if err := s.visit(op, offset, int64(length)); err != nil {
			return err
		}
		offset += recordHead + int64(length)
		if s.options.Progress != nil {
			s.options.Progress(offset)
		}
	}
}

func (s *scanner) cutShort() error {
	return fault.Broken("byte %d: the file ends early, as when its recorder was killed or its disk filled up", s.size)
}

func (s *scanner) visit(op byte, offset, length int64) error {
	switch op {
	case opMessage:
		length = min(length, messageHead)
	case opSchema, opChannel, opMessageIndex:
		if length > maxDefinition {
			return fault.Broken("byte %d: a record of type %d claims %d bytes", offset, op, length)
		}
	default:
		return nil
	}
	body, err := s.peek(offset+recordHead, length)
	if err != nil {
		return err
	}
	return s.note(op, body, 0, uint64(offset))
}

// note takes in one record, which lies at offset within chunk, or within the
// file if that is zero.
func (s *scanner) note(op byte, body []byte, chunk int64, offset uint64) error {
	c, place := cursor{rest: body}, chunk
	if chunk == 0 {
		place = int64(offset)
	}
	switch op {
	case opSchema:
		if id, schema := c.u16(), (Schema{c.text(), c.text(), c.text()}); id != 0 && !c.short {
			s.schemas[id] = schema
		}
	case opChannel:
		s.noteChannel(&c)
	case opMessage:
		m := c.message()
		if c.short {
			break
		}
		if s.channels[m.Channel] == nil {
			return s.tolerate(fault.Broken("byte %d: a message is on channel %d, which is not defined", place, m.Channel))
		}
		s.add(Entry{m.LogTime, chunk, offset, m.Channel})
	case opMessageIndex:
		if chunk == 0 && s.pending != 0 {
			s.noteIndex(&c)
		}
	}
	if c.short {
		return fault.Broken("byte %d: a record of type %d is shorter than its own fields", place, op)
	}
	return nil
}

func (s *scanner) noteChannel(c *cursor) {
	channel := Channel{ID: c.u16(), Schema: s.schemas[c.u16()], Topic: c.text(), Encoding: c.text()}
	pairs := cursor{rest: c.bytes()}
	for len(pairs.rest) > 0 {
		if channel.Metadata == nil {
			channel.Metadata = map[string]string{}
		}
		key := pairs.text()
		channel.Metadata[key] = pairs.text()
	}
	if c.short = c.short || pairs.short; c.short {
		return
	}
	if s.channels[channel.ID] == nil {
		s.channels[channel.ID] = &stream{Channel: channel, wanted: s.options.Want == nil || s.options.Want(channel)}
	}
}

func (s *scanner) noteIndex(c *cursor) {
	id, list := c.u16(), cursor{rest: c.bytes()}
	s.indexed = true
	channel := s.channels[id]
	if channel == nil {
		s.unknownChannel = true
		return
	}
	for channel.wanted && len(list.rest) > 0 {
		s.pendingEntries = append(s.pendingEntries, Entry{list.u64(), s.pending, list.u64(), id})
	}
	c.short = c.short || list.short
}

func (s *scanner) add(e Entry) {
	if channel := s.channels[e.channel]; channel.wanted {
		channel.entries = append(channel.entries, e)
	}
}

// settleChunk enters the pending chunk's messages into the index.
func (s *scanner) settleChunk() error {
	chunk, entries, trusted := s.pending, s.pendingEntries, s.indexed && !s.unknownChannel
	s.pending, s.pendingEntries, s.indexed, s.unknownChannel = 0, entries[:0], false, false
	if chunk == 0 {
		return nil
	}
	if trusted {
		for _, e := range entries {
			s.add(e)
		}
		return nil
	}
	records, err := s.chunk(chunk)
	if err == nil {
		err = s.noteAll(records, chunk)
	}
	return s.tolerate(err)
}

func (s *scanner) noteAll(records []byte, chunk int64) error {
	for c := (cursor{rest: records}); len(c.rest) > 0; {
		offset := uint64(len(records) - len(c.rest))
		op, body := c.record()
		if c.short {
			return fault.Broken("byte %d: a record runs past the end of its chunk", chunk)
		}
		if err := s.note(op, body, chunk, offset); err != nil {
			return err
		}
	}
	return nil
}

// readSummary learns the channels from the summary, which saves opening chunks
// to find them. The data section has them too, so a bad summary is passed over.
func (s *scanner) readSummary() {
	footer := s.size - int64(len(Magic)) - footerSize
	if footer < int64(len(Magic)) {
		return
	}
	tail, err := s.readAt(footer, s.size-footer)
	if err != nil || tail[0] != opFooter || string(tail[footerSize:]) != Magic {
		return
	}
	start, crc := le.Uint64(tail[recordHead:]), le.Uint32(tail[footerSize-4:])
	if start == 0 || start > uint64(footer) || uint64(footer)-start > maxDefinition {
		return
	}
	covered, err := s.readAt(int64(start), footer+footerSize-4-int64(start))
	if err != nil || crc != 0 && crc32.ChecksumIEEE(covered) != crc {
		return
	}
	// Groups come in any order, and a channel needs its schema.
	for _, wanted := range []byte{opSchema, opChannel} {
		for c := (cursor{rest: covered[:footer-int64(start)]}); len(c.rest) > 0; {
			if op, body := c.record(); op == wanted && s.note(op, body, 0, start) != nil {
				return
			}
		}
	}
	// A summary may leave the schemas out.
	for id, channel := range s.channels {
		if channel.Schema == (Schema{}) {
			delete(s.channels, id)
		}
	}
}

// peek returns bytes that are known to be in the file.
func (s *scanner) peek(offset, length int64) ([]byte, error) {
	if offset < s.windowStart || offset+length > s.windowStart+int64(len(s.window)) {
		window, err := s.readAt(offset, max(length, min(windowSize, s.size-offset)))
		if err != nil {
			return nil, err
		}
		s.window, s.windowStart = window, offset
	}
	return s.window[offset-s.windowStart:][:length], nil
}
