package opencl

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// action is the kernel's struct sigaction.
type action struct{ handler, flags, restorer, mask uintptr }

// actions are by signal number, for the signals below the real-time ones.
type actions [32]action

func sigaction(signal int, set, get *action) {
	// It fails only for the signals that have no handler to restore.
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), unsafe.Sizeof(set.mask), 0, 0)
}

func currentActions() (all actions) {
	for signal := range all {
		sigaction(signal, nil, &all[signal])
	}
	return all
}

var signals sync.Mutex

// keepSignals returns a function that puts the process's signal handlers back.
// Drivers built on LLVM install their own when they start or compile, which
// swallow some signals and break Go's rules for others.
func keepSignals() (restore func()) {
	signals.Lock()
	before := currentActions()
	return func() {
		defer signals.Unlock()
		for signal, now := range currentActions() {
			if now.handler != before[signal].handler {
				sigaction(signal, &before[signal], nil)
			}
		}
	}
}
