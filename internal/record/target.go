package record

import (
	"fmt"
	"os"
)

// CheckTarget refuses to record over the file that is being played.
func CheckTarget(source, path string) error {
	played, _ := os.Stat(source)
	if written, err := os.Stat(path); err == nil && played != nil && os.SameFile(played, written) {
		return fmt.Errorf("%s is the source itself: record to another file", path)
	}
	return nil
}
