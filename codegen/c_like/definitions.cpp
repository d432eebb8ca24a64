#include "variate/codegen/c_like/definitions.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <vector>

namespace variate::codegen {
namespace {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

void add_words(std::string_view text, std::unordered_set<std::string_view>& words) {
  auto begin = text.begin();
  while (begin != text.end()) {
    const auto end = std::find_if_not(begin, text.end(), is_word_character);
    words.emplace(begin, end);
    begin = std::find_if(end, text.end(), is_word_character);
  }
}

bool is_one_line(std::string_view text) {
  return text.find('\n') + 1 == text.size();
}

}  // namespace

std::string with_used_definitions(std::span<const Definition> definitions, std::string_view root) {
  std::unordered_set<std::string_view> words;
  add_words(root, words);
  std::vector<std::string_view> used = {root};
  for (const Definition& definition : std::views::reverse(definitions)) {
    if (words.contains(definition.name)) {
      add_words(definition.text, words);
      used.emplace_back(definition.text);
    }
  }
  std::ranges::reverse(used);

  std::string source(used.front());
  for (std::size_t k = 1; k < used.size(); ++k) {
    source += is_one_line(used[k - 1]) && is_one_line(used[k]) ? "" : "\n";
    source += used[k];
  }
  return source;
}

}  // namespace variate::codegen
