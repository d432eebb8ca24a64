#include "variate/runtime/inspect/line_info.hpp"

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

/// From lines such as `.file 2 "normal.hpp"`. The generated source itself is left out.
std::map<int, std::string> author_files(const Listing& ptx) {
  std::map<int, std::string> files;
  for (const ListedLine& line : ptx) {
    if (const std::string_view text = unindented(line.text); text.starts_with(".file")) {
      const std::size_t start = text.find('"') + 1;
      const std::string_view name = text.substr(start, text.find('"', start) - start);
      if (!name.ends_with("kernel.cu")) {
        files[std::stoi(std::string(text.substr(text.find_first_of(" \t"))))] = name;
      }
    }
  }
  return files;
}

/// From a line such as `.loc 1 12 3, function_name $L__info_string0, inlined_at 2 40 5`.
std::optional<Origin> read_location(const std::string& text,
                                    const std::map<int, std::string>& files) {
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    int file = 0;
    int line = 0;
    if ((word == ".loc" || word == "inlined_at") && words >> file >> line && line > 0 &&
        files.contains(file)) {
      return Origin{files.at(file), line};
    }
  }
  return std::nullopt;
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

Listing list_ptx(std::string_view ptx) {
  const Listing all = ir::read_tags(ptx);
  const std::map<int, std::string> files = author_files(all);
  Listing listing;
  std::vector<Origin> origins;
  for (const ListedLine& line : all) {
    const std::string_view text = unindented(line.text);
    if (text.starts_with(".file") || text.starts_with(".section")) {
      break;
    }
    if (!text.starts_with(".loc\t") && !text.starts_with(".loc ")) {
      listing.push_back({line.text, text.ends_with(';') ? origins : std::vector<Origin>()});
    } else if (const std::optional<Origin> origin = read_location(line.text, files)) {
      origins = {*origin};
    }
  }
  return listing;
}

}  // namespace variate::runtime
