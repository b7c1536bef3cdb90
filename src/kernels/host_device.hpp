#pragma once

/// Marks a function that CPU code and CUDA kernels share.
#ifdef __CUDACC__
#define LOCUSFIT_HOST_DEVICE __host__ __device__
#else
#define LOCUSFIT_HOST_DEVICE
#endif
