package gpu

import "unsafe"

type (
	// PointXYZ is a position. An invalid point is NaN in all three.
	PointXYZ struct{ X, Y, Z float32 }
	// PointXYZW is a position whose W is always 1.
	PointXYZW struct{ X, Y, Z, W float32 }
	// PointZ is a position's z alone.
	PointZ float32
	// SNR is a signal-to-noise ratio.
	SNR float32
	// NormalXYZ is a unit vector, or NaN in all three.
	NormalXYZ struct{ X, Y, Z float32 }
)

// The colour formats, with their bytes in the order of the fields. Those that
// end in SRGB are encoded for display. The others are linear light, and look
// dark if they are shown as they are.
type (
	// ColorRGBA is linear.
	ColorRGBA struct{ R, G, B, A uint8 }
	// ColorRGBASRGB is sRGB.
	ColorRGBASRGB struct{ R, G, B, A uint8 }
	// ColorBGRA is linear.
	ColorBGRA struct{ B, G, R, A uint8 }
	// ColorBGRASRGB is sRGB.
	ColorBGRASRGB struct{ B, G, R, A uint8 }
	// ColorRGB is linear.
	ColorRGB struct{ R, G, B uint8 }
	// ColorRGBSRGB is sRGB.
	ColorRGBSRGB struct{ R, G, B uint8 }
	// ColorBGR is linear.
	ColorBGR struct{ B, G, R uint8 }
	// ColorBGRSRGB is sRGB.
	ColorBGRSRGB struct{ B, G, R uint8 }
	// ColorRGBAf is linear, from 0 to 1.
	ColorRGBAf struct{ R, G, B, A float32 }
)

// Color is any of the nine colour formats.
type Color interface {
	ColorRGBA | ColorRGBASRGB | ColorBGRA | ColorBGRASRGB |
		ColorRGB | ColorRGBSRGB | ColorBGR | ColorBGRSRGB | ColorRGBAf
}

// Format is the type of an array's elements. The plain numbers serve for masks,
// depth images, scalar channels and a kernel's own data.
type Format interface {
	PointXYZ | PointXYZW | PointZ | SNR | NormalXYZ | Color |
		uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func sizeOf[F Format]() int {
	var f F
	return int(unsafe.Sizeof(f))
}

// componentSize relies on a format's fields all having one type.
func componentSize[F Format]() int {
	var f F
	return int(unsafe.Alignof(f))
}

// alignment is what kernels assume: they move an element in one access where
// its size allows.
func alignment[F Format]() int {
	if size := sizeOf[F](); size%3 != 0 {
		return size
	}
	return componentSize[F]()
}

func bytesOf[F Format](s []F) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[F]())
}
