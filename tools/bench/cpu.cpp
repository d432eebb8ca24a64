// Times fills on one core beside oneMKL's Philox and memset, in the cache and beyond it.
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <mkl_version.h>
#include <mkl_vsl.h>

#include "tools/bench/comparison.hpp"
#include "tools/cli/output_file.hpp"

namespace variate::bench {
namespace {

using Stream = VSLStreamStatePtr;
using MklCall = std::function<int(int method, Stream stream, int size, void* out)>;

struct Method {
  const char* name;
  int id;
};

/// One of oneMKL's generators, with every method that it has.
struct Peer {
  DType dtype;
  std::vector<Method> methods;
  MklCall call;
};

/// `function` is called with `params` after its output.
template <class T, class... Declared, class... Params>
Peer peer(int (*function)(int, Stream, int, T*, Declared...), std::vector<Method> methods,
          Params... params) {
  return {dtype_of<T>(), std::move(methods), [=](int method, Stream stream, int size, void* out) {
            return function(method, stream, size, static_cast<T*>(out), params...);
          }};
}

struct Entry {
  Row row;
  Peer mkl;
};

std::vector<Entry> entries() {
  const std::vector<Method> uniform = {{"STD", VSL_RNG_METHOD_UNIFORM_STD},
                                       {"STD_ACCURATE", VSL_RNG_METHOD_UNIFORM_STD_ACCURATE}};
  const std::vector<Method> normal = {{"BOXMULLER", VSL_RNG_METHOD_GAUSSIAN_BOXMULLER},
                                      {"BOXMULLER2", VSL_RNG_METHOD_GAUSSIAN_BOXMULLER2},
                                      {"ICDF", VSL_RNG_METHOD_GAUSSIAN_ICDF}};
  const std::vector<Method> bernoulli = {{"ICDF", VSL_RNG_METHOD_BERNOULLI_ICDF}};
  const std::vector<Method> gamma = {{"GNORM", VSL_RNG_METHOD_GAMMA_GNORM},
                                     {"GNORM_ACCURATE", VSL_RNG_METHOD_GAMMA_GNORM_ACCURATE}};
  const std::vector<Method> beta = {{"CJA", VSL_RNG_METHOD_BETA_CJA},
                                    {"CJA_ACCURATE", VSL_RNG_METHOD_BETA_CJA_ACCURATE}};
  return {
      {uniform_row(DType::f32), peer(vsRngUniform, uniform, 0.0F, 1.0F)},
      {normal_row(DType::f32), peer(vsRngGaussian, normal, 0.0F, 1.0F)},
      {bernoulli_row(0.3, DType::i32), peer(viRngBernoulli, bernoulli, 0.3)},
      {bernoulli_row(0.3, DType::boolean), peer(viRngBernoulli, bernoulli, 0.3)},
      {gamma_row(2.5), peer(vsRngGamma, gamma, 2.5F, 0.0F, 1.0F)},
      {gamma_row(0.3), peer(vsRngGamma, gamma, 0.3F, 0.0F, 1.0F)},
      {beta_row(2, 5), peer(vsRngBeta, beta, 2.0F, 5.0F, 0.0F, 1.0F)},
  };
}

void check(int status) {
  if (status != VSL_STATUS_OK) {
    throw Error(fmt::format("oneMKL failed with the status {}", status));
  }
}

std::shared_ptr<void> make_philox() {
  Stream stream = nullptr;
  check(vslNewStream(&stream, VSL_BRNG_PHILOX4X32X10, 42));
  return {stream, [](Stream old) { vslDeleteStream(&old); }};
}

Field field_for(const Entry& entry, const AnyBuffer& out) {
  Field field;
  const AnyBuffer theirs =
      entry.mkl.dtype == out.dtype() ? out : out.device().empty(entry.mkl.dtype, out.size());
  for (const Method& method : entry.mkl.methods) {
    const auto work = [=, stream = make_philox()] {
      check(entry.mkl.call(method.id, stream.get(), static_cast<int>(theirs.size()),
                           theirs.host_data()));
    };
    field.peers.push_back(contender_on(theirs, method.name, work));
  }
  const auto set_bytes = [=] { std::memset(out.host_data(), 1, out.size_bytes()); };
  field.plain_fills = {{"memset", cli::timed_on(out.device(), set_bytes)}};

  const Device two_threads = Device::open("cpu", {.threads = 2});
  field.others = {variate_contender(entry.row, two_threads.empty(out.dtype(), out.size()))};
  field.others.front().name = "2 threads";
  return field;
}

/// On a CPU that is not Intel's, oneMKL runs generic code that is six times slower, and overriding
/// mkl_serv_intel_cpu_true no longer stops it. The static library heeds this variable instead. Its
/// numbers are undocumented, and are those of oneMKL 2025.3.
std::string_view choose_mkl_code() {
  if (__builtin_cpu_is("intel") || !__builtin_cpu_supports("avx2")) {
    return "the code of its own choice";
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512vl");
  setenv("MKL_VML_DEBUG_CPU_TYPE", has_avx512 ? "9" : "7", 1);
  return has_avx512 ? "its AVX-512 code, forced" : "its AVX2 code, forced";
}

void benchmark(const Options& options) {
  cli::print(fmt::format("oneMKL {}.{}, with {}\n", __INTEL_MKL__, __INTEL_MKL_UPDATE__,
                         choose_mkl_code()));
  const Device device = Device::open("cpu", {.threads = 1});
  for (const int power : {16, 26}) {
    print_heading(device.info(), fmt::format("2^{} values", power), "oneMKL");
    for (const Entry& entry : entries()) {
      if (options.wants(entry.row)) {
        const AnyBuffer out = device.empty(entry.row.dtype, u64{1} << power);
        compare(entry.row, out, field_for(entry, out), options);
      }
    }
  }
}

}  // namespace
}  // namespace variate::bench

int main(int argc, char** argv) {
  return variate::bench::run_main(argc, argv, variate::bench::benchmark);
}
