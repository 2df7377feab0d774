// The flux kernel in CUDA.
#define DEVICE __device__
#include "flux.h"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

static double *to_device(double *host, long count) {
  double *device;
  check(cudaMalloc(&device, count * sizeof *host));
  check(cudaMemcpy(device, host, count * sizeof *host, cudaMemcpyDefault));
  return device;
}

static void from_device(double *host, double *device, long count) {
  check(cudaMemcpy(host, device, count * sizeof *host, cudaMemcpyDefault));
}

__global__ void kernel(const double *__restrict__ q, double *__restrict__ f, int nx, int ny, int nz) {
  cell(q, f, nx, ny, nz, threadIdx.x + 1, blockIdx.x + 1, blockIdx.y + 1);
}

static void launch(double *q, double *f, int nx, int ny, int nz) {
  kernel<<<dim3(ny, nz), nx>>>(q, f, nx, ny, nz);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}
