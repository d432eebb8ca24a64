// The stand-in's hiprtc.

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>
#include <sstream>

#include <dlfcn.h>

#include "tests/stand_in_hip/kernel.hpp"

namespace variate::test::stand_in {
namespace {

/// What tells CTest that a test was skipped.
constexpr int skipped = 77;

/// Undefined behaviour in a kernel traps.
constexpr const char* host_command =
    "'" VARIATE_HOST_COMPILER
    "' -x c++ -std=c++17 -w -shared -fPIC -fvisibility=hidden -fno-strict-aliasing "
    "-ffp-contract=off -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error "
    "-include '" VARIATE_SHIM "'";

struct Program {
  void* real = nullptr;
  std::string source;
  std::string image;
};

void* load_real() {
  const char* root = std::getenv("ROCM_PATH");
  const std::string folder = std::string(root != nullptr ? root : "/opt/rocm") + "/lib/";
  for (const char* name : {"libhiprtc.so.6", "libhiprtc.so.7"}) {
    if (void* library = dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL)) {
      return library;
    }
  }
  std::puts("skipped: there is no hiprtc under ROCM_PATH; tools/check installs it");
  std::exit(skipped);
}

template <class Result = int, class... Arguments>
Result call_real(const char* name, Arguments... arguments) {
  static void* const library = load_real();
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string host_image(const std::string& source, std::string_view architecture) {
  std::istringstream head(source.substr(source.rfind("__launch_bounds__(")));
  const auto has = [&](const char* word) { return source.find(word) != std::string::npos; };
  ImageHeader header{.has_barrier = has("s_barrier") || has("wavefront_lane")};
  std::string name;
  head.ignore(100, '(') >> header.max_workgroup_size;
  std::getline(head.ignore(1) >> std::ws, name, '(');
  name.erase(0, name.find_last_of(" \n") + 1);

  const TemporaryFile text(source + "EXPORT_KERNEL(" + name + ")\n");
  const TemporaryFile output("");
  const std::string files = " '" + text.path() + "' -o '" + output.path() + "'";
  require(std::system((host_command + files).c_str()) == 0, "a kernel compiles for the host");
  const std::string library = read_file(output.path());
  header.library_bytes = library.size();
  const std::string_view processor = architecture.substr(0, architecture.find(':'));
  processor.copy(header.architecture.data(), header.architecture.size() - 1);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + library;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are AMD's.
extern "C" {

/// It changes with how images are made, so that the cache holds no stale one.
int hiprtcVersion(int* major, int* minor) {
  const int result = call_real("hiprtcVersion", major, minor);
  *minor = static_cast<int>(std::hash<std::string>()(read_file(VARIATE_SHIM) + host_command) >> 33);
  return result;
}

const char* hiprtcGetErrorString(int result) {
  return call_real<const char*>("hiprtcGetErrorString", result);
}

int hiprtcCreateProgram(Program** program, const char* source, const char* name, int header_count,
                        const char** headers, const char** header_names) {
  *program = new Program{.source = source};
  return call_real("hiprtcCreateProgram", &(*program)->real, source, name, header_count, headers,
                   header_names);
}

int hiprtcDestroyProgram(Program** program) {
  const int result = call_real("hiprtcDestroyProgram", &(*program)->real);
  delete *program;
  return result;
}

int hiprtcCompileProgram(Program* program, int count, const char** options) {
  const int result = call_real("hiprtcCompileProgram", program->real, count, options);
  for (const std::string_view option : std::span(options, count)) {
    if (result == 0 && option.starts_with("--offload-arch=")) {
      program->image = host_image(program->source, option.substr(option.find('=') + 1));
    }
  }
  return result;
}

int hiprtcGetProgramLogSize(Program* program, std::size_t* size) {
  return call_real("hiprtcGetProgramLogSize", program->real, size);
}

int hiprtcGetProgramLog(Program* program, char* log) {
  return call_real("hiprtcGetProgramLog", program->real, log);
}

int hiprtcGetCodeSize(Program* program, std::size_t* size) {
  *size = program->image.size();
  return 0;
}

int hiprtcGetCode(Program* program, char* code) {
  program->image.copy(code, program->image.size());
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace variate::test::stand_in
