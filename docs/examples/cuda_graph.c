/* Captures a fill in a CUDA graph, whose replays give fresh values: those of eager calls. */

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <variate/variate.h>

enum { size = 1000 };

static void check(variate_status status) {
  if (status != VARIATE_OK) {
    fprintf(stderr, "%s\n", variate_last_error());
    exit(1);
  }
}

static void check_cuda(cudaError_t error) {
  if (error != cudaSuccess) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
  }
}

int main(void) {
  void* memory = NULL;
  cudaStream_t stream = NULL;
  check_cuda(cudaMalloc(&memory, size * sizeof(float)));
  check_cuda(cudaStreamCreate(&stream));
  int64_t shape[] = {size};
  const DLTensor out = {.data = memory,
                        .device = {kDLCUDA, 0},
                        .ndim = 1,
                        .dtype = {kDLFloat, 32, 1},
                        .shape = shape};
  const variate_host host = {.stream = stream};
  variate_distribution* normal = NULL;
  check(variate_distribution_create("normal", &normal));

  variate_key key = {.seed = 42};
  variate_keys* keys = NULL;
  variate_plan* plan = NULL;
  cudaGraph_t graph = NULL;
  check(variate_keys_create(out.device, key, &keys));
  check(variate_prepare(normal, &out, keys, NULL, &plan));
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(variate_launch_keyed(plan, &out, keys, &host));
  check(variate_keys_advance(keys, 1, &host));
  check_cuda(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t replay = NULL;
  check_cuda(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  for (; key.stream < 3; ++key.stream) {
    float replayed[size];
    float eager[size];
    check_cuda(cudaGraphLaunch(replay, stream));
    check_cuda(cudaMemcpy(replayed, memory, sizeof replayed, cudaMemcpyDeviceToHost));
    check(variate_fill(normal, &out, key, NULL, &host));
    check_cuda(cudaMemcpy(eager, memory, sizeof eager, cudaMemcpyDeviceToHost));
    if (memcmp(replayed, eager, sizeof eager) != 0) {
      fputs("a replay differs from the eager call\n", stderr);
      return 1;
    }
  }
  puts("three replays equal three eager calls");

  check_cuda(cudaGraphExecDestroy(replay));
  check_cuda(cudaGraphDestroy(graph));
  variate_plan_destroy(plan);
  variate_keys_destroy(keys);
  variate_distribution_destroy(normal);
  check_cuda(cudaStreamDestroy(stream));
  check_cuda(cudaFree(memory));
  return 0;
}
