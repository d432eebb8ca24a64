// The functions and numbers that we declare for ourselves, against their owners' headers. HIP's are
// not at hand, and WebGPU's structures have a test of their own.

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/tools/outside.hpp"

namespace variate::test {
namespace {

namespace fs = std::filesystem;

/// Two functions are called alike if they have as many parameters, of the same sizes, and what is
/// written through a pointer to a number has the same size too.
constexpr const char* called_alike = R"(
#include <type_traits>
template <class A, class B> constexpr bool alike() {
  using PointeeA = std::remove_pointer_t<A>;
  using PointeeB = std::remove_pointer_t<B>;
  if constexpr (std::is_void_v<A> || std::is_void_v<B>) return std::is_same_v<A, B>;
  else if constexpr (std::is_pointer_v<A> != std::is_pointer_v<B>) return false;
  else if constexpr (std::is_arithmetic_v<PointeeA> && std::is_arithmetic_v<PointeeB>)
    return sizeof(PointeeA) == sizeof(PointeeB) &&
           std::is_floating_point_v<PointeeA> == std::is_floating_point_v<PointeeB>;
  else return sizeof(A) == sizeof(B);
}
template <class R, class... P, class S, class... Q>
constexpr bool called_alike(R (*)(P...), S (*)(Q...)) { return alike<R, S>() && (alike<P, Q>() && ...); }
#define SAME(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs));
)";

/// A claim for each `library.bind(table.member, "symbol")` in one of our files.
std::string claims_of(const std::string& file, const std::string& table) {
  std::string text = read_file(source_path(file));
  std::ranges::replace_if(
      text, [](char c) { return c == '"' || c == ',' || c == '.' || c == '('; }, ' ');
  std::istringstream words(text);
  std::string claims;
  for (std::string word, member, symbol; words >> word;) {
    if (word == "bind" && words >> word >> member >> symbol) {
      claims +=
          fmt::format("static_assert(called_alike(decltype({}::{}){{}}, decltype(&{}){{}}));\n",
                      table, member, symbol);
    }
  }
  REQUIRE(std::ranges::count(claims, '\n') > 20);
  return claims;
}

void check_claims(const std::vector<fs::path>& folders, const std::string& header,
                  const std::string& source) {
  if (!fs::exists(folders.front() / header)) {
    fmt::print("skipping the declarations of {}: it is not in {}\n", header,
               folders.front().string());
    return;
  }
  Sandbox box;
  fs::create_symlink(source_path(""), box.path("variate"));
  box.write("claims.cpp", fmt::format("{}#include <{}>\n{}", called_alike, header, source));
  Words command = {"c++", "-std=c++20", "-w", "-fsyntax-only", "-I.", "claims.cpp"};
  for (const fs::path& folder : folders) {
    command.push_back("-I" + folder.string());
  }
  const Result result = run_outside(box, command);
  CHECK_MESSAGE(result.status == 0, result.err);
}

TEST_CASE("declarations: the CUDA driver's agree with cuda.h") {
  check_claims({"/usr/local/cuda/include"}, "cuda.h", R"(
#include "variate/runtime/backends/cuda/driver.hpp"
using namespace variate::runtime::cuda;
using namespace variate::runtime::stream_gpu;
SAME(Result::invalid_value, CUDA_ERROR_INVALID_VALUE)
SAME(Result::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY)
SAME(Result::not_initialized, CUDA_ERROR_NOT_INITIALIZED)
SAME(Result::invalid_image, CUDA_ERROR_INVALID_IMAGE)
SAME(Result::invalid_context, CUDA_ERROR_INVALID_CONTEXT)
SAME(Result::no_binary_for_gpu, CUDA_ERROR_NO_BINARY_FOR_GPU)
SAME(Result::ecc_uncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE)
SAME(Result::illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS)
SAME(Result::launch_timeout, CUDA_ERROR_LAUNCH_TIMEOUT)
SAME(Result::first_hardware_fault, CUDA_ERROR_HARDWARE_STACK_ERROR)
SAME(Result::launch_failed, CUDA_ERROR_LAUNCH_FAILED)
SAME(device_ordinal_attribute, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
SAME(range_start_attribute, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
SAME(range_size_attribute, CU_POINTER_ATTRIBUTE_RANGE_SIZE)
SAME(portable_and_mapped, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
SAME(non_blocking_stream, CU_STREAM_NON_BLOCKING)
SAME(untimed_event, CU_EVENT_DISABLE_TIMING)
SAME(relaxed_capture_mode, CU_STREAM_CAPTURE_MODE_RELAXED)
SAME(multiprocessor_count_attribute, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
SAME(capability_major_attribute, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
SAME(capability_minor_attribute, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
)" + claims_of("runtime/backends/cuda/driver.cpp", "Driver"));
}

TEST_CASE("declarations: LLVM's agree with llvm-c") {
  check_claims({"/usr/include/llvm-c-19", "/usr/include/llvm-19"}, "llvm-c/LLJIT.h", R"(
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include "variate/runtime/compile/cpu/llvm_api.hpp"
using namespace variate::runtime::llvm;
SAME(FileType::assembly, LLVMAssemblyFile)
SAME(FileType::object, LLVMObjectFile)
SAME(OptLevel::standard, LLVMCodeGenLevelDefault)
SAME(Relocation::position_independent, LLVMRelocPIC)
SAME(CodeModel::small, LLVMCodeModelSmall)
SAME(VerifierAction::return_status, LLVMReturnStatusAction)
)" + claims_of("runtime/compile/cpu/llvm_api.cpp", "Api"));
}

TEST_CASE("declarations: WebGPU's functions agree with webgpu.h") {
  const char* library = std::getenv("VARIATE_WGPU");
  const fs::path root = library == nullptr ? "/usr" : fs::path(library).parent_path().parent_path();
  check_claims({root / "include"}, "wgpu.h", R"(
#include "variate/runtime/backends/webgpu/api.hpp"
using namespace variate::runtime::webgpu;
)" + claims_of("runtime/backends/webgpu/api.cpp", "Api"));
}

}  // namespace
}  // namespace variate::test
