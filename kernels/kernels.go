// Package kernels embeds the kernel sources and the PTX generated from them,
// for the back ends of package gpu. README.md says how to write a kernel.
package kernels

import "embed"

// Files holds src/ and ptx/. Their names and contents are not part of the API.
//
//go:embed src ptx
var Files embed.FS
