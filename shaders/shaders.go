// Package shaders embeds the GLSL of package render. It is not part of the library's API.
package shaders

import "embed"

// Files holds the stages, and common.glsl, which goes before each.
//
//go:embed *.glsl *.vert *.frag
var Files embed.FS
