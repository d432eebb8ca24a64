// The command line, on machines with other releases of the libraries that it loads.

#include <filesystem>
#include <string>

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/tools/outside.hpp"
#include "variate/runtime/compile/cpu/llvm_api.hpp"
#include "variate/runtime/compile/hip/hiprtc.hpp"
#include "variate/runtime/support/library_search.hpp"

namespace variate::test {
namespace {

namespace fs = std::filesystem;
using doctest::Contains;

fs::path real_llvm() {
  Dl_info found{};
  REQUIRE(dladdr(reinterpret_cast<void*>(runtime::llvm::api().context_create), &found) != 0);
  return found.dli_fname;
}

TEST_CASE("libraries: a later LLVM is found, on the loader's path or in conda's environment") {
  for (const char* file :
       {"loader/libLLVM.so.22.1", "loader/libLLVM-23.so", "conda/lib/libLLVM.so.23.1"}) {
    CAPTURE(std::string(file));
    Sandbox box;
    fs::create_directories(box.path("loader"));
    fs::create_directories(box.path("conda/lib"));
    // An empty file hides the system's.
    for (int major = 19; major <= 30; ++major) {
      box.write(fmt::format("loader/libLLVM.so.{}.1", major), "");
      box.write(fmt::format("loader/libLLVM-{}.so", major), "");
    }
    box.environment = {
        {"LD_LIBRARY_PATH", box.path("loader") += ":" + real_llvm().parent_path().string()},
        {"CONDA_PREFIX", box.path("conda")},
        {"VARIATE_LLVM", ""}};
    const std::string command = "sample bits -n 9 --seed 1 --device ";
    CHECK(box.variate(command + "cpu").err.c_str() == Contains("cannot load LLVM"));
    fs::remove(box.path(file));
    fs::create_symlink(real_llvm(), box.path(file));
    CHECK(box.output(command + "cpu") == box.output(command + "reference"));
  }
}

TEST_CASE("libraries: a wgpu-native with no version is passed over unless it is named") {
  Sandbox box;
  box.environment = {{"LD_LIBRARY_PATH", VARIATE_STAND_INS "/wgpu"},
                     {"CONDA_PREFIX", box.path("")},
                     {"VARIATE_WGPU", VARIATE_STAND_INS "/wgpu/libwgpu_native.so"}};
  const std::string command = "sample bits -n 9 --seed 1 --device webgpu";
  CHECK(box.variate(command).err.c_str() == Contains("lacks the function wgpuCreateInstance"));
  box.environment["VARIATE_WGPU"] = "";
  CHECK(box.variate(command).err.c_str() == Contains("does not tell its version"));
  if (const std::string real = runtime::variable("VARIATE_WGPU"); !real.empty()) {
    fs::create_directory(box.path("lib"));
    fs::create_symlink(real, box.path("lib/libwgpu_native.so"));
    CHECK(box.variate(command).status == 0);
  }
}

Result bundle_on_rocm(const char* release, const std::string& architecture,
                      const std::string& hiprtc = VARIATE_STAND_INS "/rocm/lib/libhiprtc.so") {
  Sandbox box;
  box.environment = {
      {"VARIATE_HIPRTC", hiprtc}, {"STAND_IN_ROCM", release}, {"VARIATE_CACHE_MAX_MB", "0"}};
  return box.variate("bundle bits -o amd.bundle --arch " + architecture);
}

TEST_CASE("libraries: each release of ROCm compiles for the architectures that it knows") {
  CHECK(bundle_on_rocm("62", "gfx90a").status == 0);
  CHECK(bundle_on_rocm("62", "gfx950").err.c_str() == Contains("choose from gfx90a, or update"));
  CHECK(bundle_on_rocm("64", "gfx950").status == 0);
  CHECK(bundle_on_rocm("64", "gfx1153").err.c_str() == Contains("gfx90a, gfx950, or update"));
  CHECK(bundle_on_rocm("70", "gfx1153").status == 0);
}

TEST_CASE("libraries: a hiprtc that would crash is an error with the reason") {
  const Result broken = bundle_on_rocm("60", "gfx90a");
  CHECK(broken.status == 1);
  CHECK(broken.err.c_str() == Contains("crashes on any kernel (no internal header)"));

  const Sandbox folder;
  fs::copy(VARIATE_STAND_INS "/rocm/lib/libhiprtc.so", folder.path(""));
  const Result lonely = bundle_on_rocm("70", "gfx90a", folder.path("libhiprtc.so"));
  CHECK(lonely.status == 1);
  CHECK(lonely.err.c_str() == Contains("cannot load AMD's code object manager"));
}

TEST_CASE("libraries: the name of hiprtc's file does not decide what it knows") {
  if (!has_compiler(Target::amdgcn)) {
    return;
  }
  Sandbox box;
  const fs::path real = runtime::hiprtc::path();
  for (const fs::path& neighbour : runtime::subfolders(real.parent_path(), "lib")) {
    fs::create_symlink(neighbour, box.path(neighbour.filename()));
  }
  fs::remove(box.path("libhiprtc.so"));
  fs::copy(real, box.path("libhiprtc.so"));
  for (const char* architecture : {"gfx90a", "gfx950", "gfx1153"}) {
    const std::string command = fmt::format("bundle bits -o amd.bundle --arch {}", architecture);
    box.environment.clear();
    const int usual = box.variate(command).status;
    box.environment["VARIATE_HIPRTC"] = box.path("libhiprtc.so");
    CHECK(box.variate(command).status == usual);
    CHECK((usual == 0 || usual == 2));
  }
}

TEST_CASE("libraries: hiprtc is not started where it cannot write its temporary files") {
  if (!has_compiler(Target::amdgcn)) {
    return;
  }
  Sandbox box;
  box.environment = {{"TMPDIR", box.path("missing")}, {"VARIATE_CACHE_MAX_MB", "0"}};
  CHECK(box.variate("emit bits --target amdgcn").err.c_str() == Contains("or set TMPDIR"));
  box.environment["TMPDIR"] = box.path("");
  box.file_size_limit = 100'000;
  CHECK(box.variate("emit bits --target amdgcn").err.c_str() == Contains("make room there"));
}

}  // namespace
}  // namespace variate::test
