// A C program that links two exported object files, and writes what they make.
#include <stdio.h>

#include "fill_gamma_f64.h"
#include "fill_normal_f32.h"

enum { size = 1000, first = 77, seed = 42, stream = 7 };

int main(void) {
  static float normal[size];
  static double gamma[size];
  variate_fill_normal_f32(normal, size, seed, stream, first, 3.0, 0.5);
  variate_fill_gamma_f64(gamma, size, seed, stream, first, 0.25, 2.0);
  return fwrite(normal, sizeof normal, 1, stdout) + fwrite(gamma, sizeof gamma, 1, stdout) != 2;
}
