package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/player"
	"github.com/pointglass/pointglass/internal/state"
)

// patience is how long a command is silent while it reads or waits.
const patience = 700 * time.Millisecond

// withDevice calls f with the device that the flags select.
func (c *command) withDevice(f func(*gpu.ComputeDevice) error) error {
	d, err := gpu.Open(c.device)
	if err != nil {
		return err
	}
	// Nothing is lost if this fails: results are on the host by then.
	defer func() { _ = d.Close() }()
	if reason := d.Fallback(); reason != nil {
		c.log(reason.Error() + ". Using " + d.String() + ".")
	}
	return f(d)
}

// preferCPU is for commands that draw nothing. Starting a GPU takes longer than
// their work, unless the frames are born there.
func (c *command) preferCPU(name string) {
	if kind, _, _ := strings.Cut(name, ":"); c.device == (gpu.Options{}) && kind != "sim" && kind != "feed" {
		c.device.Backend = gpu.CPU
	}
}

// withSource calls f with the settings and a source whose first frame is there.
func (c *command) withSource(name string, f func(*state.Settings, *player.Opened) error) error {
	s := state.Defaults()
	if err := c.settle(&s); err != nil {
		return err
	}
	c.preferCPU(name)
	return c.withDevice(func(d *gpu.ComputeDevice) error {
		opened, err := c.open(d, name, &s, c.frame)
		if err != nil {
			return err
		}
		defer opened.Close()
		return f(&s, opened)
	})
}

// open opens a source at a frame, and tells the user what is going on meanwhile.
func (c *command) open(d *gpu.ComputeDevice, name string, s *state.Settings, frame int) (*player.Opened, error) {
	options, began := s.Source, time.Now()
	options.FailFast = true
	var bar *progressbar.ProgressBar
	if f, is := c.ErrOrStderr().(*os.File); is && term.IsTerminal(int(f.Fd())) {
		options.Progress = func(done, total int64) {
			if bar == nil && time.Since(began) > patience/2 {
				bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(f), progressbar.OptionSetDescription(filepath.Base(name)),
					progressbar.OptionShowBytes(true), progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish())
			}
			if bar != nil {
				_ = bar.Set64(done)
			}
		}
	}
	opened, err := player.Open(c.Context(), d, name, options, frame)
	if bar != nil {
		_ = bar.Finish()
	}
	if err != nil {
		return nil, err
	}
	if err := c.await(opened); err != nil {
		opened.Close()
		return nil, err
	}
	info := opened.First.Info()
	for _, line := range append(info.Notes, info.Warnings...) {
		c.log(line)
	}
	return opened, nil
}

func (c *command) await(opened *player.Opened) error {
	ctx, cancel := context.WithCancel(c.Context())
	told := make(chan struct{})
	go func() {
		defer close(told)
		select {
		case <-ctx.Done():
		case <-time.After(patience):
			message := "Waiting for a frame of " + opened.Name + "."
			if reporter, is := opened.Camera.(capture.Reporter); is && reporter.Status().Notice != "" {
				message = reporter.Status().Notice
			}
			c.log(message + " Ctrl-C gives up.")
		}
	}()
	err := opened.Await(ctx)
	cancel()
	<-told
	return err
}
