// The flux kernel in C with OpenMP.
#define DEVICE
#include "flux.h"

static double *to_device(double *host, long count) {
#pragma omp target enter data map(to : host[ : count])
  return host;
}

static void from_device(double *host, double *device, long count) {
#pragma omp target exit data map(from : host[ : count])
}

static void launch(double *q, double *f, int nx, int ny, int nz) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int l = 1; l <= nz; l++)
    for (int k = 1; k <= ny; k++)
      for (int j = 1; j <= nx; j++) cell(q, f, nx, ny, nz, j, k, l);
}
