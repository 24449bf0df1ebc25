package protocol

import (
	"bytes"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"op": "advertise", "channels": [{"id": 1, "topic": "/t"}]}`))
	f.Add([]byte("\x01\x01\x00\x00\x00timetimedata"))
	f.Add([]byte("\x03\x01\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00cdrdata"))
	f.Add([]byte(`{"op": "messageData", "Data": "AAAA"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if e, _ := parseText(data); e.Op == OpMessageData || e.Op == OpServiceResponse || e.Data != nil {
			t.Errorf("text passed for a binary message: %+v", e)
		}
		if e, _ := parseBinary(data); !bytes.HasSuffix(data, append([]byte(e.Encoding), e.Data...)) {
			t.Errorf("the payload is not the message's end: %+v", e)
		}
	})
}
