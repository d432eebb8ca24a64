#include "variate/codegen/c_like/names.hpp"

namespace variate::codegen {
namespace {

constexpr std::size_t max_length = 64;

// Not those of <cctype>, whose answers depend on the locale.
bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

std::string to_identifier(std::string_view name) {
  std::string identifier;
  for (const char c : name.substr(0, max_length)) {
    if (is_letter(c) || is_digit(c)) {
      identifier += c;
    } else if (!identifier.empty() && identifier.back() != '_') {
      identifier += '_';
    }
  }
  if (identifier.empty()) {
    return "unnamed";
  }
  if (identifier.back() == '_') {
    identifier.pop_back();
  }
  return is_digit(identifier.front()) ? 'n' + identifier : identifier;
}

bool is_among(std::string_view list, std::string_view word) {
  return list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

std::string Names::claim(std::string_view hint) {
  const std::string identifier = to_identifier(hint);
  const std::string stem = identifier + '_';
  const std::string& first_choice = is_reserved_(identifier) ? stem : identifier;
  if (taken_.insert(first_choice).second) {
    claims_.push_back({first_choice});
    return first_choice;
  }
  last_number_.try_emplace(stem, 1);
  return claim_numbered(stem);
}

std::string Names::claim_numbered(const std::string& stem) {
  int& number = last_number_[stem];
  const int number_before = number;
  std::string name;
  do {
    name = stem + std::to_string(++number);
  } while (!taken_.insert(name).second);
  claims_.push_back({name, stem, number_before});
  return name;
}

void Names::release_after(std::size_t count) {
  for (; claims_.size() > count; claims_.pop_back()) {
    taken_.erase(claims_.back().name);
    last_number_[claims_.back().stem] = claims_.back().number_before;
  }
}

}  // namespace variate::codegen
