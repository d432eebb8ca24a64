// An entry's file in the cache's folder. It is a miss unless it is just what the cache writes.

#include <filesystem>
#include <fstream>
#include <iterator>

#include "tests/fuzz/harness.hpp"
#include "variate/runtime/compile/cache/disk_store.hpp"

namespace variate::fuzz {
namespace {

constexpr runtime::Digest key{1, 2};

std::string folder() {
  return scratch_folder() + "/cache";
}

runtime::DiskStore store() {
  return {folder(), 1 << 20};
}

std::string only_file() {
  return std::filesystem::directory_iterator(folder())->path();
}

std::string entry_for(std::string_view binary) {
  store().store(key, binary);
  std::ifstream file(only_file(), std::ios::binary);
  return {std::istreambuf_iterator(file), {}};
}

std::vector<std::string> samples() {
  return {entry_for({"a\nbinary\0", 9})};
}

bool accepts(std::string_view entry) {
  if (!std::filesystem::exists(folder())) {
    store().store(key, "");
  }
  write_file(only_file(), entry);
  const runtime::Binary loaded = store().load(key);
  require(!loaded || entry_for(*loaded) == entry, "a damaged entry is a miss");
  return loaded != nullptr;
}

}  // namespace

const Harness cache_entry = {"cache_entry", samples, accepts};

}  // namespace variate::fuzz
