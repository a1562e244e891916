// A driver with no device, which accepts the kernels that cuDNN compiles and cannot run them.

// clang-format off
#define ABSENT(name) int name(void) { return 100; }
ABSENT(cuCtxGetCurrent) ABSENT(cuCtxGetLimit) ABSENT(cuCtxPopCurrent) ABSENT(cuCtxPushCurrent)
ABSENT(cuDeviceGet) ABSENT(cuDeviceGetCount) ABSENT(cuGetErrorName) ABSENT(cuGetErrorString)
ABSENT(cuLaunchCooperativeKernel) ABSENT(cuLaunchKernel) ABSENT(cuLaunchKernelEx)
ABSENT(cuLinkAddData) ABSENT(cuLinkComplete) ABSENT(cuLinkCreate) ABSENT(cuLinkDestroy)
ABSENT(cuKernelGetAttribute) ABSENT(cuLibraryLoadFromFile) ABSENT(cuStreamGetCtx)
ABSENT(cuOccupancyMaxPotentialClusterSize)

int cuDriverGetVersion(int* version) { *version = 13000; return 0; }
int cuLibraryLoadData(void** library) { *library = library; return 0; }
int cuLibraryGetKernel(void** kernel) { *kernel = kernel; return 0; }
int cuKernelSetAttribute(void) { return 0; }
int cuLibraryUnload(void) { return 0; }
// clang-format on
