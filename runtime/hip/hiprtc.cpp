#include "variate/runtime/hip/hiprtc.hpp"

#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "variate/ir/error.hpp"
#include "variate/ir/suggest.hpp"
#include "variate/runtime/hip/rocm.hpp"
#include "variate/runtime/llvm_lock.hpp"
#include "variate/runtime/stream_gpu/rtc.hpp"

namespace variate::runtime::hiprtc {
namespace {

/// hiprtc has no list to give, and a name that it does not know can crash it.
constexpr auto rocm6_architectures = std::to_array<std::string_view>(
    {"gfx900",  "gfx902",  "gfx906",  "gfx908",  "gfx90a",  "gfx90c",  "gfx942",
     "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx1030", "gfx1031", "gfx1032",
     "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102",
     "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1200", "gfx1201"});

struct Api {
  stream_gpu::Rtc compiler;
  std::string path;
  std::string identity;
  std::vector<std::string_view> architectures;
};

Api load_api() {
  const SharedLibrary library = hip::load_from_rocm(
      "hiprtc", "hiprtc", "VARIATE_HIPRTC",
      "install ROCm 6 or 7 (conda-forge: hip-runtime-amd), and set ROCM_PATH to its folder");
  Api api{stream_gpu::Rtc(library, "hiprtc", "hiprtc")};
  std::error_code error;
  const std::filesystem::path file = std::filesystem::canonical(library.path(), error);
  api.path = error ? library.path() : file.string();

  // The version that it tells is 9.0 for ROCm 6.3. The release is in the name of its file, unless
  // a wheel has cut that short, and then its size tells releases apart.
  const std::string name = std::filesystem::path(api.path).filename();
  int major = 0;
  int minor = 0;
  library.get<int(int*, int*)>("hiprtcVersion")(&major, &minor);
  api.identity = fmt::format("hiprtc {}.{} ({}, {} bytes)", major, minor, name,
                             std::filesystem::file_size(api.path, error));
  api.architectures.assign(rocm6_architectures.begin(), rocm6_architectures.end());
  if (!name.starts_with("libhiprtc.so.6")) {
    api.architectures.emplace_back("gfx950");
  }
  return api;
}

const Api& api() {
  static const Api* const loaded = new Api(load_api());  // Outlives every static destructor.
  return *loaded;
}

std::vector<std::string> options_for(const Job& job) {
  check_architecture(job.architecture);
  return {"--offload-arch=" + job.architecture,
          "--hiprtc-no-builtin-header",
          "-std=c++17",
          "-O3",
          "-fno-strict-aliasing",  // Buffers of different dtypes may overlap.
          "-fno-gpu-flush-denormals-to-zero",
          job.fast_math ? "-ffp-contract=fast" : "-ffp-contract=off",
          fmt::format("-f{}hip-fp32-correctly-rounded-divide-sqrt", job.fast_math ? "no-" : "")};
}

}  // namespace

const std::string& path() {
  return api().path;
}

const std::string& identity() {
  return api().identity;
}

const std::vector<std::string_view>& architectures() {
  return api().architectures;
}

void check_architecture(std::string_view architecture) {
  std::string known;
  for (const std::string_view name : architectures()) {
    if (name == architecture) {
      return;
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", name);
  }
  throw InputError(fmt::format("hiprtc does not know the architecture {}; choose from {}",
                               in_quotes(architecture), known));
}

Binary compile(const Job& job) {
  const CompileRequest request{.name = job.name,
                               .source = job.source,
                               .compiler = api().identity,
                               .options = options_for(job),
                               .architecture = job.architecture,
                               .extension = "hip"};
  return compile_cached(request, [&] {
    const std::unique_lock lock(llvm_lock());
    return api().compiler.compile(job.name, job.source, "kernel.hip", request.options, "Code");
  });
}

}  // namespace variate::runtime::hiprtc
