#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>

namespace variate::cli {

/// A file or a pipe that is read once, from its start. A failure is an InputError with the cause.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  /// Returns the number of bytes read, which falls short only at the end of the file.
  std::size_t read_into(std::span<std::byte> bytes);
  std::string read(std::size_t most);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace variate::cli
