#include "variate/runtime/cuda/nvrtc.hpp"

#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "variate/ir/error.hpp"
#include "variate/runtime/stream_gpu/rtc.hpp"

namespace variate::runtime::nvrtc {
namespace {

using Result = int;

struct Api {
  stream_gpu::Rtc compiler;
  Version version;
  std::vector<int> capabilities;
};

constexpr const char* cure = "install the CUDA toolkit 12 or 13, or set CUDA_HOME to its folder";

std::vector<std::string> candidates() {
  std::vector<std::string> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const char* root = std::getenv(variable);
    if (root != nullptr && *root != '\0') {
      folders.push_back(fmt::format("{}/lib64/", root));
      folders.push_back(fmt::format("{}/lib/", root));
    }
  }
  folders.emplace_back();  // The loader's own path.
  folders.emplace_back("/usr/local/cuda/lib64/");

  std::vector<std::string> files;
  for (const std::string& folder : folders) {
    files.push_back(folder + "libnvrtc.so.13");
    files.push_back(folder + "libnvrtc.so.12");
  }
  return files;
}

/// NVRTC opens this library by its bare name at the first compile, which fails for a toolkit
/// outside the loader's path unless it is loaded already.
void load_builtins(const SharedLibrary& compiler, Version version) {
  const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", version.major, version.minor);
  const std::string beside = std::filesystem::path(compiler.path()).replace_filename(name);
  const SharedLibrary builtins("NVRTC's builtins", {beside, name}, cure);
}

std::vector<int> read_capabilities(const SharedLibrary& library) {
  int count = 0;
  library.get<Result(int*)>("nvrtcGetNumSupportedArchs")(&count);
  std::vector<int> known(count);
  library.get<Result(int*)>("nvrtcGetSupportedArchs")(known.data());
  return known;
}

Api load_api() {
  const SharedLibrary library("NVRTC", candidates(), cure);
  Api api{stream_gpu::Rtc(library, "NVRTC", "nvrtc")};
  library.get<Result(int*, int*)>("nvrtcVersion")(&api.version.major, &api.version.minor);
  api.capabilities = read_capabilities(library);
  load_builtins(library, api.version);
  return api;
}

const Api& api() {
  static const Api* const loaded = new Api(load_api());  // Outlives every static destructor.
  return *loaded;
}

void check_architecture(const std::string& architecture) {
  std::string known;
  for (const int capability : capabilities()) {
    const std::string name = fmt::format("sm_{}", capability);
    if (name == architecture) {
      return;
    }
    known += (known.empty() ? "" : ", ") + name;
  }
  throw InputError(fmt::format("NVRTC {}.{} does not know the architecture '{}'; choose from {}",
                               version().major, version().minor, architecture, known));
}

bool version_at_least(int major, int minor) {
  return std::pair(version().major, version().minor) >= std::pair(major, minor);
}

std::vector<std::string> options_for(const Job& job) {
  check_architecture(job.architecture);
  std::vector<std::string> options = {
      "--gpu-architecture=" + job.architecture,
      "--std=c++17",
      "--ftz=false",
      fmt::format("--fmad={}", job.fast_math),
      fmt::format("--prec-div={}", !job.fast_math),
      fmt::format("--prec-sqrt={}", !job.fast_math),
  };
  if (job.source.find("\n#line ") != std::string_view::npos) {
    options.emplace_back("--generate-line-info");
  }
  if (version_at_least(12, 4)) {
    options.emplace_back("--minimal");  // Skips declarations that no kernel here uses.
  }
  if (version_at_least(12, 9)) {
    options.emplace_back("--no-cache");  // Its own cache would only double ours.
  }
  return options;
}

std::string compile(const Job& job, const std::vector<std::string>& options, const char* output,
                    std::string* log = nullptr) {
  return api().compiler.compile(job.name, job.source, "kernel.cu", options, output, log);
}

}  // namespace

Version version() {
  return api().version;
}

std::string identity() {
  return fmt::format("NVRTC {}.{}", version().major, version().minor);
}

const std::vector<int>& capabilities() {
  return api().capabilities;
}

Binary compile_to_cubin(const Job& job) {
  const CompileRequest request{.name = job.name,
                               .source = job.source,
                               .compiler = identity(),
                               .options = options_for(job),
                               .architecture = job.architecture,
                               .extension = "cu"};
  return compile_cached(request, [&] { return compile(job, request.options, "CUBIN"); });
}

Report compile_with_report(const Job& job) {
  std::vector<std::string> options = options_for(job);
  options.emplace_back("--ptxas-options=--verbose");
  Report report;
  report.cubin = compile(job, options, "CUBIN", &report.log);
  return report;
}

std::string compile_to_ptx(const Job& job) {
  return stream_gpu::without_terminator(compile(job, options_for(job), "PTX"));
}

}  // namespace variate::runtime::nvrtc
