package realsense

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ebitengine/purego"
)

const (
	libraryName   = "librealsense2.so"
	installAdvice = "install librealsense 2.54 or later (the package librealsense2, or conda-forge's librealsense), or set " + libraryVariable + " to its file or folder"
)

// openLibrary loads the first librealsense that works. An override is never passed over.
func openLibrary(override string) (handle uintptr, path string, err error) {
	candidates := installed()
	if override != "" {
		if candidates = named(override); len(candidates) == 0 {
			return 0, "", fmt.Errorf("%s is %s, but there is no %s there: %s", libraryVariable, override, libraryName, installAdvice)
		}
	}
	for _, path := range candidates {
		handle, failure := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
		if failure == nil {
			return handle, path, nil
		}
		absent := strings.HasPrefix(failure.Error(), path+": cannot open shared object")
		if err == nil && (!absent || override != "") {
			err = explain(path, failure)
		}
	}
	return 0, "", cmp.Or(err, fmt.Errorf("%s was not found: %s", libraryName, installAdvice))
}

func explain(path string, failure error) error {
	// A program that already has the system's C++ library cannot load conda's newer one beside it.
	runtime := filepath.Join(filepath.Dir(path), "libstdc++.so.6")
	if _, err := os.Stat(runtime); err == nil && strings.Contains(failure.Error(), "libstdc++.so.6: version") {
		return fmt.Errorf("%s needs a newer C++ library than the system's: run again with LD_PRELOAD=%s", path, runtime)
	}
	return fmt.Errorf("%s cannot be loaded (%w): %s", path, failure, installAdvice)
}

func named(override string) []string {
	if info, err := os.Stat(override); err == nil && !info.IsDir() {
		// Without a slash, the loader would search for it.
		path, _ := filepath.Abs(override)
		return []string{path}
	}
	return append(inFolder(override), inFolder(filepath.Join(override, "lib"))...)
}

// installed lists where librealsense may be, the user's own choices first.
func installed() []string {
	var all []string
	for _, folder := range filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")) {
		all = append(all, inFolder(folder)...)
	}
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		all = append(all, inFolder(filepath.Join(prefix, "lib"))...)
	}
	// Only the loader knows its own paths, and it takes no patterns.
	all = append(all, libraryName)
	for minor := 99; minor >= 35; minor-- {
		all = append(all, fmt.Sprintf("%s.2.%d", libraryName, minor))
	}
	for _, pattern := range []string{"/usr/local/lib", "/usr/local/lib64", "/opt/ros/*/lib", "/opt/ros/*/lib/*-linux-gnu", "/opt/conda/lib"} {
		folders, _ := filepath.Glob(pattern)
		for _, folder := range folders {
			all = append(all, inFolder(folder)...)
		}
	}
	return all
}

// inFolder lists a folder's copies of librealsense, the newest first.
func inFolder(folder string) []string {
	entries, _ := os.ReadDir(folder)
	folder, _ = filepath.Abs(folder)
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), libraryName) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	version := func(path string) (numbers []int) {
		for field := range strings.SplitSeq(filepath.Base(path), ".") {
			if n, err := strconv.Atoi(field); err == nil {
				numbers = append(numbers, n)
			}
		}
		return numbers
	}
	slices.SortFunc(paths, func(a, b string) int { return slices.Compare(version(b), version(a)) })
	return paths
}
