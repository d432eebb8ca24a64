#include "tools/cli/input/params.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "tools/cli/input/array_file.hpp"
#include "tools/cli/input/numbers.hpp"
#include "tools/cli/output/wording.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

/// A single row is a vector, unless the parameter is a matrix and the count is a perfect square.
Shape shape_of_list(const ParamInfo& info, u64 rows, u64 count, bool has_semicolon) {
  if (has_semicolon) {
    return {rows, count / rows};
  }
  const auto side = static_cast<u64>(std::sqrt(count));
  return info.rank == 2 && side * side == count ? Shape{side, side} : Shape{count};
}

/// Commas separate the numbers, and semicolons the rows.
Array parse_list(const ParamInfo& info, std::string_view text) {
  const std::vector<std::string_view> rows =
      text.empty() ? std::vector<std::string_view>() : split_at(';', text);
  std::vector<Number> numbers;
  for (const std::string_view row : rows) {
    const std::vector<std::string_view> cells = split_at(',', row);
    if (row.empty()) {
      throw InputError(
          fmt::format("{} has an empty row; put semicolons only between rows", info.name));
    }
    if (cells.size() != split_at(',', rows.front()).size()) {
      throw InputError(
          fmt::format("the rows of {} differ in length; give each as many numbers as "
                      "the first, not {}",
                      info.name, in_quotes(row)));
    }
    for (const std::string_view cell : cells) {
      const Shape shape = rows.size() > 1 ? Shape{rows.size(), cells.size()} : Shape{cells.size()};
      numbers.push_back(parse_number(info.name + ir::subscript_text(shape, numbers.size()), cell));
    }
  }
  return exact_array(numbers, shape_of_list(info, rows.size(), numbers.size(), rows.size() > 1));
}

Param parse_param(const ParamInfo& info, std::string_view text, std::vector<ParamFile>* files) {
  if (info.range.kind == Range::Kind::choice) {
    return Param::comptime(find_name(info.name, text, info.range.choices));
  }
  if (text.starts_with('@')) {
    const FileArray file = read_array(std::string(text.substr(1)), info.rank == 1);
    if (files != nullptr) {
      files->push_back({info.name, file});
    }
    return file.array.shape().empty() ? Param(file.array[0]) : Param(file.array);
  }
  if (info.rank > 0 || text.find_first_of(",;") != std::string_view::npos) {
    return parse_list(info, text);
  }
  return parse_number(info.name, text);
}

}  // namespace

Distribution parse_distribution(std::span<const std::string> words, std::vector<ParamFile>* files) {
  if (words.empty()) {
    throw InputError("name a distribution, as in 'normal'; 'variate list' shows them all");
  }
  Distribution distribution = find_distribution(words.front());
  std::set<std::string_view> given;
  for (const std::string_view word : words.subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string_view::npos) {
      throw InputError(fmt::format("write a parameter as NAME=VALUE, not {}; see 'variate list {}'",
                                   in_quotes(word), words.front()));
    }
    const std::string_view name = word.substr(0, equals);
    const Family& family = distribution.family();
    distribution.set(name, parse_param(family.description.params[family.find_param(name)],
                                       word.substr(equals + 1), files));
    if (!given.insert(name).second) {
      throw InputError(fmt::format("the parameter {} is given more than once; keep one", name));
    }
  }
  return distribution;
}

}  // namespace variate::cli
