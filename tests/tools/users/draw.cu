// A CUDA program that is compiled with nvcc's default flags, which contract. It launches an exported
// kernel, and one of its own with an exported sampler in it. It writes what
// they make, or exits with 77 where there is no GPU.
#include <cstdio>

#include "variate_gamma_f32.cuh"

extern "C" __global__ void fill_normal_f32_kernel(float* out, unsigned long long out_size,
                                                  unsigned long long seed,
                                                  unsigned long long stream,
                                                  unsigned long long first, float loc, float scale);

constexpr int size = 5000;
constexpr int first = 77;
constexpr int seed = 42;
constexpr int stream = 7;

__global__ void draw(float* built_in, float* given, float shape) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) {
    built_in[i] = variate_gamma_f32(seed, stream, first + i);
    given[i] = variate_gamma_f32_with(seed, stream, first + i, shape, 2.0f);
  }
}

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    return 77;
  }
  float* out = nullptr;
  if (cudaMallocManaged(&out, 3 * size * sizeof(float)) != cudaSuccess) {
    return 1;
  }
  // The launch rule of fill_normal_f32.json.
  const int workgroups = (first % TILE + size + TILE - 1) / TILE;
  fill_normal_f32_kernel<<<workgroups, WORKGROUP_SIZE>>>(out, size, seed, stream, first, 3.0f, 0.5f);
  draw<<<(size + 255) / 256, 256>>>(out + size, out + 2 * size, 0.25f);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) {
    return 1;
  }
  return std::fwrite(out, sizeof(float), 3 * size, stdout) != 3 * size;
}
