#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include <unistd.h>

#include "tools/cli/provisional.hpp"

namespace variate::cli {

/// The reader has all it wants, as in `variate sample ... | head`.
struct ClosedPipe : std::exception {};

/// Where output will go.
struct Destination {
  enum class Kind { inherited, in_place, replaced };

  Kind kind = Kind::inherited;
  /// For messages.
  std::string label = "standard output";
  /// Of a file that is replaced, with its symbolic links followed.
  std::string path = {};
  /// The one that is inherited.
  int descriptor = STDOUT_FILENO;
};

/// "-" is standard output. Makes and opens nothing, and throws an InputError for a path that cannot
/// be written.
Destination find_destination(const std::string& path);

/// A regular file is written beside its place, and takes that place on `commit`. Until then the old
/// file is whole, and if the program fails or is interrupted nothing is left behind.
class OutputFile {
 public:
  explicit OutputFile(Destination destination);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Throws now, rather than once the disk is full, if that many bytes cannot fit.
  void require_room(std::uint64_t bytes) const;
  void write(std::string_view bytes);
  /// The last step that a full disk can fail. `commit` takes it if nobody has.
  void finish();
  void commit();

  std::uint64_t bytes_written() const { return bytes_written_; }

 private:
  void open_replacement();
  [[noreturn]] void fail() const;

  Destination destination_;
  std::optional<Provisional> temporary_;
  int descriptor_ = -1;
  std::uint64_t bytes_written_ = 0;
};

void write_whole(const Destination& destination, std::string_view bytes);

/// To standard output. Throws if it cannot be written.
void print(std::string_view text);

/// To standard error, whose failure is no reason to stop.
void tell(std::string_view text);

}  // namespace variate::cli
