/* Fills a shard of a matrix from C, in memory that is the program's own. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <variate/variate.h>

static void check(variate_status status) {
  if (status != VARIATE_OK) {
    fprintf(stderr, "%s\n", variate_last_error());
    exit(1);
  }
}

static DLTensor matrix(float* data, int64_t* shape) {
  const DLTensor tensor = {
      .data = data, .device = {kDLCPU, 0}, .ndim = 2, .dtype = {kDLFloat, 32, 1}, .shape = shape};
  return tensor;
}

int main(void) {
  const variate_key key = {.seed = 42};
  variate_distribution* normal = NULL;
  check(variate_distribution_create("normal", &normal));
  check(variate_set_real(normal, "scale", 0.02));

  float whole[4][6];
  int64_t whole_shape[] = {4, 6};
  const DLTensor all = matrix(&whole[0][0], whole_shape);
  check(variate_fill(normal, &all, key, NULL, NULL));

  float part[2][3];
  int64_t part_shape[] = {2, 3};
  const int64_t origin[] = {2, 3};
  const DLTensor shard = matrix(&part[0][0], part_shape);
  const variate_options options = {.global_shape = whole_shape, .origin = origin};
  check(variate_fill(normal, &shard, key, &options, NULL));
  variate_distribution_destroy(normal);

  printf("%.9g\n", whole[0][0]);
  return memcmp(part[1], &whole[3][3], sizeof part[1]) == 0 ? 0 : 1;
}
