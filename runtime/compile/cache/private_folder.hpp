#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace variate::runtime {

/// An open folder that no other user can write to, so that code read from it can be trusted. Files
/// are reached through its descriptor: it cannot be swapped for another after it was checked.
class PrivateFolder {
 public:
  struct File {
    std::string name;
    std::uint64_t bytes = 0;
    std::chrono::nanoseconds age{};  ///< Since it was written or read.
  };

  /// Nothing if `path` does not exist. Throws an Error if it cannot be opened or is not private.
  static std::optional<PrivateFolder> open(const std::string& path);

  /// Like `open`, but first makes the folders that are missing.
  static PrivateFolder create(const std::string& path);

  PrivateFolder(PrivateFolder&& other) noexcept;
  PrivateFolder& operator=(PrivateFolder&&) = delete;
  ~PrivateFolder();

  /// Nothing if the file is absent, unreadable, larger than `max_bytes` or not private.
  std::optional<std::string> read(const std::string& name, std::uint64_t max_bytes) const;

  /// Writes the file `draft` and renames it, so that `name` is never seen half written. Throws an
  /// Error on failure, and then leaves no draft behind.
  void write(const std::string& name, const std::string& draft, std::string_view bytes) const;

  /// A file that is already gone is no error: another process may have been first.
  void remove(const std::string& name) const;

  /// The regular files.
  std::vector<File> files() const;

 private:
  PrivateFolder(std::string path, int descriptor);

  std::string path_;
  int descriptor_;
};

}  // namespace variate::runtime
