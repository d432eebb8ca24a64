#pragma once

#include <vector>

#include "tools/cli/elements.hpp"
#include "tools/cli/output_file.hpp"
#include "variate/ir/core/shape.hpp"

namespace variate::cli {

enum class Format : u8 { npy, csv, text, raw };

/// By the extension of `path`. A pipe or a device needs none, and then takes raw bytes.
Format format_of(const std::string& path, const Destination& destination);

/// Writes one array, which may be cut into pieces anywhere. As text, a row is the last axis, or one
/// value where there is only one axis.
class ArrayWriter {
 public:
  ArrayWriter(OutputFile& file, Format format, DType dtype, const Shape& shape);

  void write(Elements elements);

 private:
  template <class T>
  void write_text(std::span<const T> values);

  OutputFile& file_;
  Format format_;
  u64 row_length_;
  u64 column_ = 0;
};

}  // namespace variate::cli
