#include "tools/cli/input/input_file.hpp"

#include <cerrno>
#include <system_error>

#include "variate/ir/support/error.hpp"

namespace variate::cli {
namespace {

[[noreturn]] void fail() {
  const std::string cause = std::generic_category().message(errno);
  throw InputError("it cannot be read (" + cause + "); check the path");
}

}  // namespace

InputFile::InputFile(const std::string& path) : file_(std::fopen(path.c_str(), "rb"), std::fclose) {
  if (!file_) {
    fail();
  }
}

std::size_t InputFile::read_into(std::span<std::byte> bytes) {
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) {
    fail();
  }
  return count;
}

std::string InputFile::read(std::size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(read_into(std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

}  // namespace variate::cli
