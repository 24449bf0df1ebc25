package ros

import "strings"

// Schema returns the definition of a message type, with those it depends on, in
// the form that MCAP calls "ros2msg". It is empty for a service.
func (t Type) Schema() string {
	const header = "std_msgs/Header header; "
	var parts []string
	switch t {
	case TypeString:
		return "string data\n"
	case TypePointCloud2:
		parts = []string{
			header + "uint32 height; uint32 width; sensor_msgs/PointField[] fields; bool is_bigendian; " +
				"uint32 point_step; uint32 row_step; uint8[] data; bool is_dense",
			"MSG: sensor_msgs/PointField; uint8 INT8=1; uint8 UINT8=2; uint8 INT16=3; uint8 UINT16=4; " +
				"uint8 INT32=5; uint8 UINT32=6; uint8 FLOAT32=7; uint8 FLOAT64=8; " +
				"string name; uint32 offset; uint8 datatype; uint32 count",
		}
	case TypeImage:
		parts = []string{header + "uint32 height; uint32 width; string encoding; uint8 is_bigendian; uint32 step; uint8[] data"}
	case TypeCompressedImage:
		parts = []string{header + "string format; uint8[] data"}
	case TypeCameraInfo:
		parts = []string{
			header + "uint32 height; uint32 width; string distortion_model; float64[] d; float64[9] k; float64[9] r; " +
				"float64[12] p; uint32 binning_x; uint32 binning_y; sensor_msgs/RegionOfInterest roi",
			"MSG: sensor_msgs/RegionOfInterest; uint32 x_offset; uint32 y_offset; uint32 height; uint32 width; bool do_rectify",
		}
	default:
		return ""
	}
	parts = append(parts,
		"MSG: std_msgs/Header; builtin_interfaces/Time stamp; string frame_id",
		"MSG: builtin_interfaces/Time; int32 sec; uint32 nanosec")
	return strings.ReplaceAll(strings.Join(parts, "\n"+strings.Repeat("=", 80)+"\n"), "; ", "\n") + "\n"
}
