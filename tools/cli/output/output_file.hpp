#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include <unistd.h>

namespace variate::cli {

/// Removes a file or an empty folder when it is destroyed, or when a signal ends the program first.
/// All of these must be created and destroyed on one thread.
class TemporaryPath {
 public:
  explicit TemporaryPath(std::string path);
  ~TemporaryPath();
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;

  const char* path() const { return path_.c_str(); }

 private:
  static void remove_all_and_die(int signal_number);
  void remove() const;

  std::string path_;
  std::atomic<TemporaryPath*> older_;
};

/// A fresh name in a folder.
std::string temporary_name(const std::string& folder);

/// Thrown when the reader closes the pipe, as in `variate sample ... | head`. It is no failure.
struct ClosedPipe : std::exception {};

/// Where output will go.
struct Destination {
  enum class Kind { inherited, in_place, replaced };

  Kind kind = Kind::inherited;
  /// For messages.
  std::string label = "standard output";
  /// The file to write, with symbolic links followed if it is to be replaced.
  std::string path = {};
  /// Used if the kind is `inherited`.
  int descriptor = STDOUT_FILENO;
};

/// "-" is standard output. Makes and opens nothing, and throws an InputError for a path that cannot
/// be written.
Destination find_destination(const std::string& path);

/// A regular file is written to a temporary beside it, which `commit` renames. Until then the old
/// file is intact, and a failure or a signal leaves nothing behind.
class OutputFile {
 public:
  explicit OutputFile(Destination destination);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Throws now, rather than once the disk is full, if that many bytes cannot fit.
  void require_room(std::uint64_t bytes) const;
  void write(std::string_view bytes);
  /// Closes the file, which is the last step that a full disk can fail. `commit` calls it too.
  void finish();
  void commit();

  std::uint64_t bytes_written() const { return bytes_written_; }

 private:
  void open_replacement();
  [[noreturn]] void fail() const;

  Destination destination_;
  std::optional<TemporaryPath> temporary_;
  int descriptor_ = -1;
  std::uint64_t bytes_written_ = 0;
};

void write_file(const Destination& destination, std::string_view bytes);

/// Writes to standard output, and throws if it cannot.
void print(std::string_view text);

/// Writes to standard error, and ignores any failure.
void tell(std::string_view text);

}  // namespace variate::cli
