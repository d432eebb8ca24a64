#include "variate/runtime/compile/toolchain/line_info.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include <fmt/core.h>

namespace variate::runtime {
namespace {

std::optional<Origin> origin_of(const ListedLine& line) {
  return line.origins.empty() ? std::nullopt : std::optional(line.origins.front());
}

std::string_view unindented(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Reads a line such as `.file 2 "/tmp/kernel.cu"`. Any other file is one of NVRTC's own headers.
int number_of_kernel_file(const Listing& ptx) {
  for (const ListedLine& line : ptx) {
    std::istringstream words(line.text);
    std::string word;
    int number = 0;
    if (words >> word >> number && word == ".file" && line.text.ends_with("kernel.cu\"")) {
      return number;
    }
  }
  return 0;
}

struct Place {
  int file = 0;
  std::size_t line = 0;
  int column = 0;

  auto operator<=>(const Place&) const = default;
};

/// Reads a line such as `.loc 1 12 3, function_name $L__info_string0, inlined_at 1 40 5`.
Place place_after(std::string_view word, const std::string& text) {
  Place place;
  if (const std::size_t at = text.find(word); at != std::string::npos) {
    std::istringstream(text.substr(at + word.size())) >> place.file >> place.line >> place.column;
  }
  return place;
}

}  // namespace

std::string with_line_directives(const Listing& listing) {
  std::string text;
  for (const ListedLine& line : listing) {
    if (const std::optional<Origin> origin = origin_of(line)) {
      text += fmt::format("#line {} \"{}\"\n", origin->line, origin->file);
    }
    text += line.text + '\n';
  }
  return text;
}

std::string with_op_lines(const Listing& listing) {
  std::map<std::string, std::size_t> files;
  std::string strings;
  std::string text;
  std::optional<Origin> current;
  for (const ListedLine& line : listing) {
    const std::optional<Origin> origin = origin_of(line);
    // Nothing may stand between a merge instruction and its branch.
    if (origin && origin != current && !unindented(line.text).starts_with("OpBranch")) {
      const auto [file, is_new] = files.try_emplace(origin->file, files.size());
      if (is_new) {
        strings += fmt::format("%_file{} = OpString \"{}\"\n", file->second, origin->file);
      }
      text += fmt::format("  OpLine %_file{} {} 0\n", file->second, origin->line);
      current = origin;
    } else if (line.text.ends_with("OpLabel")) {
      current.reset();
    }
    text += line.text + '\n';
  }
  return text.insert(text.find("\nOpName") + 1, strings);
}

std::string with_origin_comments(const Listing& listing, std::string_view mark) {
  std::string text;
  std::optional<Origin> current;
  for (const ListedLine& line : listing) {
    const std::optional<Origin> origin = origin_of(line);
    const bool is_new = origin && origin != current;
    text +=
        is_new ? fmt::format("{}  {} {}\n", line.text, mark, origin->brief()) : line.text + '\n';
    current = origin;
  }
  return text;
}

Listing list_ptx(std::string_view ptx, const Listing& cuda) {
  const Listing all = ir::read_tags(ptx);
  const int kernel_file = number_of_kernel_file(all);
  std::map<Place, std::vector<Origin>> origins_at;
  Listing listing;
  std::vector<Origin> origins;
  for (const ListedLine& line : all) {
    const std::string_view text = unindented(line.text);
    if (text.starts_with(".file") || text.starts_with(".section")) {
      break;
    }
    if (!text.starts_with(".loc\t") && !text.starts_with(".loc ")) {
      listing.push_back({line.text, text.ends_with(';') ? origins : std::vector<Origin>()});
      continue;
    }
    const Place place = place_after(".loc", line.text);
    const bool is_listed = place.file == kernel_file && place.line > 0 && place.line <= cuda.size();
    origins = is_listed ? cuda[place.line - 1].origins : std::vector<Origin>();
    // A helper of the prelude has no origins, so it takes those of its caller, which came earlier.
    if (origins.empty()) {
      origins = origins_at[place_after("inlined_at", line.text)];
    }
    origins_at[place] = origins;
  }
  return listing;
}

}  // namespace variate::runtime
