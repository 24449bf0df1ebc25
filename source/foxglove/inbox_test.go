package foxglove

import (
	"testing"
	"time"

	"github.com/pointglass/pointglass/internal/format/ros"
	"github.com/pointglass/pointglass/source/internal/rosframe"
)

func TestDepthWaitsForItsColour(t *testing.T) {
	depth, color := rosframe.Topic{Name: "d", Encoding: ros.CDR}, rosframe.Topic{Name: "c", Encoding: ros.CDR}
	var in inbox
	in.reset(rosframe.Selection{Main: depth, Color: color})
	var now time.Time
	put := func(topic rosframe.Topic, seconds ...time.Duration) {
		for _, s := range seconds {
			in.put(topic, ros.Image{Header: ros.Header{Stamp: int64(s * time.Second)}}.Append(nil), nil, now)
		}
	}
	expect := func(what string, wantDepth, wantColor time.Duration) {
		t.Helper()
		p, _ := in.take(now, time.Second)
		if d, c := rosframe.Stamp(depth, p.Main)/time.Second, rosframe.Stamp(color, p.Color)/time.Second; d != wantDepth || c != wantColor {
			t.Errorf("%s: got depth %d with colour %d, want %d with %d", what, d, c, wantDepth, wantColor)
		}
	}
	put(depth, 1, 2, 3)
	expect("no colour yet", 0, 0)
	put(color, 1, 2)
	expect("colour lags", 2, 2)
	put(color, 3, 4, 5)
	expect("colour leads", 3, 3)
	put(depth, 6)
	expect("colour stops", 0, 0)
	now = now.Add(time.Second)
	expect("patience ends", 6, 0)
	put(depth, 7)
	expect("no second wait", 7, 0)
	put(color, 7)
	put(depth, 8)
	expect("colour is back", 0, 0)
	for s := range time.Duration(100) {
		put(depth, 9+s)
		put(color, 9+s)
	}
	if len(in.mains) != keptMessages || len(in.colors) != keptMessages {
		t.Errorf("%d and %d messages are held", len(in.mains), len(in.colors))
	}
	expect("a slow taker", 108, 108)
	if in.dropped != 101 {
		t.Errorf("%d frames count as dropped, want 101", in.dropped)
	}
}
