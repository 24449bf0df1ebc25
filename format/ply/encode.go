package ply

import (
	"fmt"
	"io"
	"slices"

	"github.com/pointglass/pointglass/format"
	"github.com/pointglass/pointglass/format/internal/table"
)

// Encode writes a binary little-endian file with the unit and every channel.
// A grid goes into obj_info lines, where PCL looks for it, and keeps its holes.
// Positions are doubles if the cloud has an origin. Colour is sRGB.
func Encode(w io.Writer, cloud *format.Cloud) error {
	o, err := table.Split(cloud)
	if err != nil {
		return err
	}
	header := "ply\nformat binary_little_endian 1.0\ncomment Written by Pointglass\n"
	if cloud.Unit != "" {
		header += fmt.Sprintf("comment unit %s\n", cloud.Unit)
	}
	if cloud.Height > 1 {
		header += fmt.Sprintf("obj_info num_cols %d\nobj_info num_rows %d\n", cloud.Width, cloud.Height)
	}
	points := cloud.Width * cloud.Height
	header += fmt.Sprintf("element vertex %d\n", points)
	names := map[table.Type]string{table.Uint8: "uchar", table.Float32: "float", table.Float64: "double"}
	columns := slices.Concat(o.Position, o.Color, o.Normal, o.Other)
	for _, c := range columns {
		header += fmt.Sprintf("property %s %s\n", names[c.Type], c.Name)
	}
	return table.WriteRecords(w, header+"end_header\n", points, columns)
}
