package opencl

import (
	"testing"

	"github.com/pointglass/pointglass/internal/driver"
)

var actionsAtStart = currentActions()

func TestSignalHandlersStayGos(t *testing.T) {
	must(open(t, driver.Options{}).kernel("convert_z"))
	for signal, now := range currentActions() {
		if was := actionsAtStart[signal]; now.handler != was.handler {
			t.Errorf("the handler of signal %d went from %#x to %#x", signal, was.handler, now.handler)
		}
	}
}
