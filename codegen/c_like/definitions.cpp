#include "variate/codegen/c_like/definitions.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <vector>

#include "variate/ir/text/listing.hpp"

namespace variate::codegen {
namespace {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// The identifiers and numbers of some code, without its members, comments and tags.
std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const std::size_t length = std::ranges::find_if_not(rest, is_word_character) - rest.begin();
    if (rest.starts_with(ir::tag_mark) || rest.starts_with("//")) {
      at = text.find('\n', at);
      continue;
    }
    if (length > 0 && (at == 0 || text[at - 1] != '.')) {
      words.push_back(rest.substr(0, length));
    }
    at += std::max<std::size_t>(length, 1);
  }
  return words;
}

bool is_one_line(std::string_view text) {
  return text.find('\n') + 1 == text.size();
}

/// One-line aliases stand together, and so do one-line functions.
bool stand_together(std::string_view a, std::string_view b) {
  return is_one_line(a) && is_one_line(b) && a.ends_with("}\n") == b.ends_with("}\n");
}

}  // namespace

std::string with_used_definitions(std::span<const Definition> definitions, std::string_view root) {
  std::unordered_set<std::string_view> words;
  std::vector<std::string_view> used;
  std::vector<std::string_view> appendix;
  const auto use = [&](std::string_view text, std::vector<std::string_view>& list) {
    std::ranges::copy(words_in(text), std::inserter(words, words.end()));
    list.push_back(text);
  };
  use(root, used);
  for (const Definition& definition : std::views::reverse(definitions)) {
    if (words.contains(definition.name)) {
      use(definition.text, definition.comes_last ? appendix : used);
    }
  }
  std::ranges::reverse(used);
  used.insert(used.end(), appendix.rbegin(), appendix.rend());

  std::string source(used.front());
  for (std::size_t k = 1; k < used.size(); ++k) {
    source += stand_together(used[k - 1], used[k]) ? "" : "\n";
    source += used[k];
  }
  return source;
}

std::string with_prefix(std::span<const Definition> definitions, std::string_view prefix,
                        std::string_view source) {
  std::unordered_set<std::string_view> names;
  for (const Definition& definition : definitions) {
    names.insert(definition.name);
  }
  std::string result;
  std::size_t copied = 0;
  for (const std::string_view word : words_in(source)) {
    if (names.contains(word)) {
      const std::size_t start = word.begin() - source.begin();
      result.append(source.substr(copied, start - copied)).append(prefix);
      copied = start;
    }
  }
  return result.append(source.substr(copied));
}

}  // namespace variate::codegen
