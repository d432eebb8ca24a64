#pragma once

#include <optional>
#include <string>
#include <vector>

#include "variate/distributions/params/array.hpp"

namespace variate::cli {

/// Where in a text file its numbers were. Lines and columns count from 1.
struct TextPlace {
  struct Column {
    u64 number;
    /// Empty if it has none.
    std::string name;
  };

  /// 0 if there is no header.
  u64 header_line;
  u64 first_line;
  u64 last_line;
  std::vector<u64> title_lines = {};
  std::vector<Column> columns = {};
};

struct FileArray {
  Array array;
  std::optional<TextPlace> place = {};
  std::string path = {};
};

/// Reads the numbers of a .npy file or a text file, which its first bytes tell apart. `source` is
/// FILE or FILE:PICK. It never seeks, so a pipe will do. With `wants_vector`, a table is refused if
/// its rows might not be vectors. Throws an InputError that starts with the path.
FileArray read_array(const std::string& source, bool wants_vector = false);

/// As in "2 numbers from 'sales.csv': lines 2 to 3 of column 3 'sold'; a header on line 1".
std::string reading_text(const FileArray& file);

}  // namespace variate::cli
