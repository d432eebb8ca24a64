// A bundle, and the object file inside one. Nothing of either is run.

#include "variate/runtime/inspect/bundle.hpp"

#include "tests/fuzz/harness.hpp"
#include "variate/runtime/backends/cpu/cpu_backend.hpp"
#include "variate/runtime/compile/cpu/compiler.hpp"
#include "variate/runtime/compile/cpu/linked_image.hpp"
#include "variate/runtime/support/elf.hpp"
#include "variate/runtime/support/hash.hpp"
#include "variate/variate.hpp"

namespace variate::fuzz {
namespace {

constexpr std::string_view architecture = "x86-64";
constexpr std::size_t size_offset = 24;
constexpr std::size_t hash_digits = 32;

/// Its code has constants and, on a CPU without an fma, calls of the C library.
Kernel small_kernel() {
  return {"small", [](In<float> x, Out<float> y) { y[0] = fma(x[0], x[1], 0.3F); }};
}

std::vector<std::string> bundle_samples() {
  Bundle made;
  const std::string empty = made.to_bytes();
  made.add(small_kernel(), architecture);
  return {empty, made.to_bytes()};
}

/// With the size and the checksum put right, so that damage reaches the entries.
std::string sealed(std::string bytes) {
  const u64 size = bytes.size();
  if (size < size_offset + sizeof size + hash_digits) {
    return bytes;
  }
  bytes.resize(size - hash_digits);
  bytes.replace(size_offset, sizeof size, reinterpret_cast<const char*>(&size), sizeof size);
  return bytes + runtime::hash_of(bytes).hex();
}

bool reads_back(std::string_view bytes) {
  return succeeds<InputError>([&] {
    require(Bundle::from_bytes(bytes).to_bytes() == bytes, "it is written as it was read");
  });
}

bool accepts_bundle(std::string_view bytes) {
  const std::string path = scratch_folder() + "/bundle";
  write_file(path, bytes);
  require(succeeds<InputError>([&] { Bundle::read(path); }) == reads_back(bytes),
          "a file is read as its bytes are");
  return reads_back(sealed(std::string(bytes)));
}

std::vector<std::string> elf_samples() {
  return {*runtime::compile_to_object("small", emit(small_kernel(), Target::llvm, architecture),
                                      runtime::cpu_architecture(architecture))};
}

void read_functions(std::string_view object) {
  const runtime::Elf file(object);
  for (const runtime::Elf::Symbol& function : file.functions()) {
    require(file.code_of(function).size() <= object.size(), "a function lies in its file");
  }
}

bool accepts_elf(std::string_view object) {
  const bool is_read = succeeds<Error>([&] { read_functions(object); });
  const bool is_linked = succeeds<Error>([&] { const runtime::LinkedImage image(object); });
  return is_read && is_linked;
}

}  // namespace

const Harness bundle = {"bundle", bundle_samples, accepts_bundle};
const Harness elf = {"elf", elf_samples, accepts_elf};

}  // namespace variate::fuzz
