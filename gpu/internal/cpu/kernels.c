// These files are outside the package, where the build cache does not look.
// The package imports kernels, which embeds them, so a change still rebuilds it.
#include "units.h"

pointglass_kernel *pointglass_kernels;
