// Times 1 GiB fills on a CUDA device beside cuRAND and a plain fill.
#include <cuda_runtime_api.h>
#include <curand.h>
#include <fmt/core.h>

#include "tools/bench/comparison.hpp"
#include "tools/cli/plain_fill.hpp"

namespace variate::bench {
namespace {

constexpr u64 fill_bytes = u64{1} << 30;

using CurandCall = curandStatus_t (*)(curandGenerator_t generator, void* out, std::size_t size);

curandStatus_t uniform_f32(curandGenerator_t generator, void* out, std::size_t size) {
  return curandGenerateUniform(generator, static_cast<float*>(out), size);
}

curandStatus_t uniform_f64(curandGenerator_t generator, void* out, std::size_t size) {
  return curandGenerateUniformDouble(generator, static_cast<double*>(out), size);
}

curandStatus_t normal_f32(curandGenerator_t generator, void* out, std::size_t size) {
  return curandGenerateNormal(generator, static_cast<float*>(out), size, 0, 1);
}

curandStatus_t normal_f64(curandGenerator_t generator, void* out, std::size_t size) {
  return curandGenerateNormalDouble(generator, static_cast<double*>(out), size, 0, 1);
}

struct Entry {
  Row row;
  CurandCall curand = nullptr;
  /// With any other generator than Philox, cuRAND is timed in its default order alone.
  curandRngType_t generator = CURAND_RNG_PSEUDO_PHILOX4_32_10;
};

Entry engine_entry(std::string_view engine, curandRngType_t generator) {
  const bool is_wide = find_engine(engine).word == DType::u64;
  Row row = uniform_row(is_wide ? DType::f64 : DType::f32);
  row.engine = &find_engine(engine);
  // cuRAND makes only doubles of 64-bit words.
  return {row, is_wide ? uniform_f64 : uniform_f32, generator};
}

std::vector<Entry> entries() {
  return {
      {uniform_row(DType::f32), uniform_f32},
      {uniform_row(DType::f64), uniform_f64},
      {uniform_row(DType::bf16)},
      {normal_row(DType::f32), normal_f32},
      {normal_row(DType::f32, Math::fast), normal_f32},
      {normal_row(DType::f64), normal_f64},
      {normal_row(DType::f64, Math::fast), normal_f64},
      {normal_row(DType::bf16)},
      {normal_row(DType::bf16, Math::fast)},
      {bernoulli_row(0.3, DType::boolean)},
      {gamma_row(2.5)},
      {gamma_row(2.5, Math::fast)},
      {gamma_row(0.3)},
      {gamma_row(0.3, Math::fast)},
      {beta_row(2, 5)},
      {beta_row(2, 5, Math::fast)},
      {discrete_row(1000)},
      engine_entry("xorwow_curand", CURAND_RNG_PSEUDO_XORWOW),
      engine_entry("mrg32k3a_curand", CURAND_RNG_PSEUDO_MRG32K3A),
      engine_entry("mtgp32", CURAND_RNG_PSEUDO_MTGP32),
      engine_entry("sobol32", CURAND_RNG_QUASI_SOBOL32),
      engine_entry("scrambled_sobol32", CURAND_RNG_QUASI_SCRAMBLED_SOBOL32),
      engine_entry("sobol64", CURAND_RNG_QUASI_SOBOL64),
      engine_entry("scrambled_sobol64", CURAND_RNG_QUASI_SCRAMBLED_SOBOL64),
  };
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw Error(fmt::format("CUDA failed: {}", cudaGetErrorString(status)));
  }
}

void check(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) {
    throw Error(fmt::format("cuRAND failed with the status {}", static_cast<int>(status)));
  }
}

std::shared_ptr<void> allocate(u64 bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

std::shared_ptr<CUevent_st> record_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  check(cudaEventRecord(event));
  return {event, cudaEventDestroy};
}

std::shared_ptr<curandGenerator_st> make_generator(curandRngType_t type,
                                                   curandOrdering_t ordering) {
  curandGenerator_t generator = nullptr;
  check(curandCreateGenerator(&generator, type));
  check(curandSetGeneratorOrdering(generator, ordering));
  return {generator, curandDestroyGenerator};
}

/// By events, as Variate's own device times its launches.
cli::Trial timed(const std::function<void()>& work) {
  return [=](int repeats) {
    const auto start = record_event();
    for (int k = 0; k < repeats; ++k) {
      work();
    }
    const auto end = record_event();
    check(cudaEventSynchronize(end.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
    return milliseconds / 1e3;
  };
}

Contender curand_contender(const Entry& entry, const char* name, curandOrdering_t ordering,
                           void* memory) {
  const DType dtype = entry.row.dtype;
  const u64 size = fill_bytes / size_of(dtype);
  const auto work = [=, call = entry.curand,
                     generator = make_generator(entry.generator, ordering)] {
    check(call(generator.get(), memory, size));
  };
  const auto output = [=] {
    check(cudaMemset(memory, 0xff, fill_bytes));
    work();
    std::vector<std::byte> bytes(fill_bytes);
    check(cudaMemcpy(bytes.data(), memory, fill_bytes, cudaMemcpyDeviceToHost));
    cli::Statistics statistics(size);
    statistics.add({dtype, bytes.data(), size});
    return statistics.moments();
  };
  return {name, timed(work), output};
}

Field field_for(const Entry& entry, const AnyBuffer& out, void* memory) {
  Field field;
  if (entry.row.engine != &default_engine()) {
    const bool is_quasi = entry.row.engine->kind == Engine::Kind::quasi;
    const curandOrdering_t order =
        is_quasi ? CURAND_ORDERING_QUASI_DEFAULT : CURAND_ORDERING_PSEUDO_DEFAULT;
    field.peers = {curand_contender(entry, "default order", order, memory)};
  } else if (entry.curand != nullptr) {
    field.peers = {
        curand_contender(entry, "default order", CURAND_ORDERING_PSEUDO_DEFAULT, memory),
        curand_contender(entry, "dynamic order", CURAND_ORDERING_PSEUDO_DYNAMIC, memory)};
  }
  field.plain_fills = {{"cudaMemset", timed([=] { check(cudaMemset(memory, 1, fill_bytes)); })}};
  for (const auto& plain_fill : cli::plain_fills(out)) {
    field.plain_fills.push_back({"16-byte stores", cli::timed_on(out.device(), plain_fill)});
  }
  return field;
}

void benchmark(const Options& options) {
  const Device device = Device::open("cuda:0");
  const std::shared_ptr<void> memory = allocate(fill_bytes);
  print_heading(device.info(), "1 GiB", "cuRAND");
  for (const Entry& entry : entries()) {
    if (options.wants(entry.row)) {
      const AnyBuffer out = device.empty(entry.row.dtype, fill_bytes / size_of(entry.row.dtype));
      compare(entry.row, out, field_for(entry, out, memory.get()), options);
    }
  }
}

}  // namespace
}  // namespace variate::bench

int main(int argc, char** argv) {
  return variate::bench::run_main(argc, argv, variate::bench::benchmark);
}
