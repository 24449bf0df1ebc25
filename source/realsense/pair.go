package realsense

import (
	"slices"
	"time"
)

const (
	// patience is how far depth may run ahead while it waits for its colour.
	patience = 500 * time.Millisecond
	// warmUp is how long after the first depth image the colour camera may start.
	warmUp = 2 * time.Second
	// backlog bounds the images held, whatever their time stamps do.
	backlog = 32
)

// pair is a depth image and the colour image nearest in time, if there is one.
type pair struct {
	depth, color *picture
	// colorMissing is set where there should have been one.
	colorMissing bool
}

// matcher pairs the images of two streams, which arrive in no common order.
// librealsense's own pipeline would, but it loses a recording's first frames
// and blocks for seconds when a camera is unplugged.
type matcher struct {
	hasColor       bool
	depths, colors []*picture
	// first is the first depth image's stamp, once begun is set.
	first time.Duration
	// Until paired is set, depth without colour is dropped for warmUp.
	begun, paired bool
}

func (m *matcher) add(p *picture) {
	if p.format != formatZ16 {
		if m.colors = append(m.colors, p); len(m.colors) > backlog {
			m.colors = slices.Delete(m.colors, 0, 1)
		}
		return
	}
	if !m.begun {
		m.begun, m.first = true, p.stamp
	}
	m.depths = append(m.depths, p)
}

// next returns the oldest depth image whose colour is decided. With flush, no more images will come.
func (m *matcher) next(flush bool) (pair, bool) {
	for len(m.depths) > 0 {
		depth, newest := m.depths[0], m.depths[len(m.depths)-1]
		if m.hasColor && !flush && len(m.depths) < backlog && m.mayImprove(depth, newest) {
			break
		}
		m.depths = slices.Delete(m.depths, 0, 1)
		color := m.nearest(depth)
		early := !m.paired && (depth.stamp-m.first).Abs() < warmUp
		if m.hasColor && color == nil && early && (!flush || len(m.depths) > 0) {
			continue
		}
		m.paired = m.paired || color != nil
		return pair{depth, color, m.hasColor && color == nil}, true
	}
	return pair{}, false
}

// mayImprove says whether a colour image nearer to depth is worth waiting for.
func (m *matcher) mayImprove(depth, newest *picture) bool {
	if len(m.colors) == 0 {
		return newest.stamp-m.first < warmUp+patience && newest.stamp-depth.stamp < patience
	}
	last := m.colors[len(m.colors)-1]
	return last.domain == depth.domain && last.stamp < depth.stamp-last.period/2 && newest.stamp-last.stamp < patience+last.period
}

// nearest also forgets the colour images before the one that it returns.
func (m *matcher) nearest(depth *picture) *picture {
	if len(m.colors) == 0 {
		return nil
	}
	gap := func(color *picture) time.Duration {
		if color.domain != depth.domain {
			// Two clocks cannot be compared, so the latest image is taken.
			return 0
		}
		return (color.stamp - depth.stamp).Abs()
	}
	best := 0
	for i, color := range m.colors {
		if gap(color) <= gap(m.colors[best]) {
			best = i
		}
	}
	m.colors = slices.Delete(m.colors, 0, best)
	if color := m.colors[0]; gap(color) <= max(color.period, 100*time.Millisecond) {
		return color
	}
	return nil
}
