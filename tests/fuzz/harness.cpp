#include "tests/fuzz/harness.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <fmt/core.h>

namespace variate::fuzz {
namespace {

struct ScratchFolder {
  ScratchFolder() { require(mkdtemp(path.data()) != nullptr, "there is a temporary folder"); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "variate-fuzz-XXXXXX";
};

}  // namespace

std::span<const Harness* const> harnesses() {
  static constexpr std::array all = {&arguments,   &numbers, &npy, &text,
                                     &cache_entry, &bundle,  &elf};
  return all;
}

void require(bool holds, std::string_view property) {
  if (!holds) {
    throw std::logic_error(fmt::format("it is not true that {}", property));
  }
}

void require_one_line(std::string_view message) {
  require(!message.empty() && message.find_first_of("\n\r\x1b") == std::string_view::npos,
          fmt::format("this is one plain line: {}", message));
}

const std::string& scratch_folder() {
  static const ScratchFolder folder;
  return folder.path;
}

void write_file(const std::string& path, std::string_view bytes) {
  // Anew, since ext4 waits for the disk when a file is overwritten.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
  std::filesystem::permissions(path, std::filesystem::perms::owner_read);
}

}  // namespace variate::fuzz
