#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "variate/distributions/param.hpp"

namespace variate::cli {

struct TextLine {
  /// From 1.
  u64 number;
  std::string_view text;
};

using Lines = std::span<const TextLine>;

/// The lines that hold more than separators, without their comments. Any line end will do.
std::vector<TextLine> lines_of(std::string_view text);

/// Throws an InputError that names the line.
[[noreturn]] void refuse_line(const TextLine& line, std::string_view problem);

/// In quotes, and cut short for a message.
std::string shown(std::string_view text);

struct Cell {
  /// A part of its line, without the blanks and the quotes around it.
  std::string_view text;
  bool is_quoted = false;
};

/// Cuts at each `separator` outside quotes, and drops empty cells at the end. A space stands for
/// any run of spaces and tabs.
std::vector<Cell> cells_of(std::string_view line, char separator);

std::size_t empty_cells_at_start(std::span<const Cell> cells);

}  // namespace variate::cli
