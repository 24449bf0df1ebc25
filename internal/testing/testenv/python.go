package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// FindPython returns the path of an interpreter that has the modules: $PYTHON, the one on the path, or Debian's.
func FindPython(modules ...string) (string, error) {
	const script = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	for _, name := range []string{os.Getenv("PYTHON"), "python3", "/usr/bin/python3"} {
		path, err := exec.LookPath(name)
		if err == nil && exec.Command(path, append([]string{"-c", script}, modules...)...).Run() == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no python3 has all of %q", modules)
}

// Python returns the path of an interpreter that has NumPy, or ends the test as [NoTool] does.
func Python(t testing.TB) string {
	t.Helper()
	path, err := FindPython("numpy")
	if err != nil {
		NoTool(t, err)
	}
	return path
}
