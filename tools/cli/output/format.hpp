#pragma once

#include <string_view>
#include <vector>

#include "tools/cli/output/elements.hpp"
#include "tools/cli/output/output_file.hpp"
#include "variate/ir/core/shape.hpp"
#include "variate/ir/core/type.hpp"

namespace variate::cli {

/// The fewest digits that read back as the same value, whether they are rounded to 16 bits at once
/// or through an f32. Each answer is worked out once and kept. Not thread-safe.
std::string_view shortest_text(f16 value);
std::string_view shortest_text(bf16 value);

enum class Format : u8 { npy, csv, text, raw };

/// Chooses by the extension of `path`. A pipe or a device needs none, and then gets raw bytes.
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
