// The flux kernel and the Fortran harness, for both controls. Compile with -DNEQ=8, 16 or 24.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define Q(j, e) q[(j) + 3 + (long)(nx + 7) * (k + (long)(ny + 1) * (l + (long)(nz + 1) * (e)))]
#define F(j, e) f[(j) + (long)(nx + 1) * (k + (long)(ny + 1) * (l + (long)(nz + 1) * (e)))]
#define SQ(x) ((x) * (x))

// Each control defines these, and DEVICE.
static double *to_device(double *host, long count);
static void from_device(double *host, double *device, long count);
static void launch(double *q, double *f, int nx, int ny, int nz);

DEVICE __attribute__((always_inline)) static inline void cell(const double *q, double *f, int nx, int ny, int nz,
                                                              int j, int k, int l) {
  double ql[NEQ], qr[NEQ], fl[NEQ], fr[NEQ], p[3], b[3], w[3];
  for (int e = 0; e < NEQ; e++) {
    p[0] = (2 * Q(j - 2, e) - 7 * Q(j - 1, e) + 11 * Q(j, e)) * (1. / 6);
    p[1] = (-Q(j - 1, e) + 5 * Q(j, e) + 2 * Q(j + 1, e)) * (1. / 6);
    p[2] = (2 * Q(j, e) + 5 * Q(j + 1, e) - Q(j + 2, e)) * (1. / 6);
    for (int s = 0; s < 3; s++)
      b[s] = 1e-6 + (13. / 12) * SQ(Q(j + s - 2, e) - 2 * Q(j + s - 1, e) + Q(j + s, e)) +
             0.25 * SQ(Q(j + s - 2, e) - Q(j + s, e));
    w[0] = 0.1 * SQ(b[1] * b[2]);
    w[1] = 0.6 * SQ(b[0] * b[2]);
    w[2] = 0.3 * SQ(b[0] * b[1]);
    double ws = 1 / (w[0] + w[1] + w[2]);
    ql[e] = (w[0] * p[0] + w[1] * p[1] + w[2] * p[2]) * ws;
    qr[e] = (w[2] * p[0] + w[1] * p[1] + w[0] * p[2]) * ws;
  }
  double rl = 0, rr = 0;
  for (int e = 0; e < NEQ - 4; e++) {
    rl += ql[e];
    rr += qr[e];
  }
  double ul = ql[NEQ - 4] / rl, ur = qr[NEQ - 4] / rr, pl = ql[NEQ - 1], pr = qr[NEQ - 1];
  double cl = __builtin_sqrt(1.4 * pl / rl), cr = __builtin_sqrt(1.4 * pr / rr);
  double sl = __builtin_fmin(ul - cl, ur - cr), sr = __builtin_fmax(ul + cl, ur + cr);
  double ss = (pr - pl + rl * ul * (sl - ul) - rr * ur * (sr - ur)) / (rl * (sl - ul) - rr * (sr - ur));
  double xl = (sl - ul) / (sl - ss), xr = (sr - ur) / (sr - ss);
  for (int e = 0; e < NEQ; e++) {
    fl[e] = ql[e] * (ul + __builtin_fmin(0., sl) * (xl - 1));
    fr[e] = qr[e] * (ur + __builtin_fmax(0., sr) * (xr - 1));
  }
  for (int e = 0; e < NEQ; e++) {
    if (ss >= 0)
      F(j, e) = fl[e];
    else
      F(j, e) = fr[e];
  }
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec * 1e-3;
}

// Takes the same arguments as the Fortran program, though it has only one kernel.
int main(int argc, char **argv) {
  static const int sizes[3][3] = {{13, 11, 17}, {128, 128, 32}, {128, 128, 128}};
  const int *size = sizes[atoi(argv[2]) - 1], nx = size[0], ny = size[1], nz = size[2];
  long nq = (long)(nx + 7) * (ny + 1) * (nz + 1) * NEQ, nf = (long)(nx + 1) * (ny + 1) * (nz + 1) * NEQ;
  double *q = (double *)malloc(nq * sizeof *q), *f = (double *)calloc(nf, sizeof *f);
  for (long i = 0; i < nq; i++) q[i] = 1 + 0.2 * ((i + 1) * 7919 % 1009) / 1009;
  double *device_q = to_device(q, nq), *device_f = to_device(f, nf), best = 1e300, checksum = 0;
  for (int repeat = atoi(argv[3]); repeat--;) {
    double start = microseconds();
    launch(device_q, device_f, nx, ny, nz);
    double took = microseconds() - start;
    if (took < best) best = took;
  }
  from_device(f, device_f, nf);
  for (long i = 0; i < nf; i++) checksum += f[i] * (1 + (i + 1) % 13);
  printf("flux%d %12.1f %19.10E\n", NEQ, best, checksum);
}
