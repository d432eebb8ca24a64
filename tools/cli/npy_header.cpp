#include "tools/cli/npy_header.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"

namespace variate::cli {
namespace {

[[noreturn]] void fail(std::string_view expected) {
  throw InputError(
      fmt::format("its .npy header is damaged where {} should be; save it again", expected));
}

/// The few kinds of Python literal that a header holds.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skip_blanks();
    const bool is_there = rest_.starts_with(token);
    rest_.remove_prefix(is_there ? token.size() : 0);
    return is_there;
  }

  void expect(std::string_view token) {
    if (!take(token)) {
      fail(fmt::format("'{}'", token));
    }
  }

  bool is_at_end() {
    skip_blanks();
    return rest_.empty();
  }

  std::string_view string() {
    const std::string_view quote = take("\"") ? "\"" : "'";
    if (quote == "'") {
      expect(quote);
    }
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  bool boolean() {
    if (take("True")) {
      return true;
    }
    expect("False");
    return false;
  }

  std::vector<u64> tuple() {
    std::vector<u64> lengths;
    expect("(");
    items(")", [&] { lengths.push_back(length()); });
    return lengths;
  }

  /// Up to `closer`, with commas between them and perhaps one after the last.
  template <class ReadItem>
  void items(std::string_view closer, const ReadItem& read_item) {
    while (!take(closer)) {
      read_item();
      if (!take(",")) {
        expect(closer);
        return;
      }
    }
  }

 private:
  u64 length() {
    skip_blanks();
    u64 value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) {
      fail("the length of an axis");
    }
    rest_ = {end, rest_.end()};
    take("L");  // As Python 2 wrote it.
    return value;
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header;
  Literals literals(text);
  std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
  literals.expect("{");
  literals.items("}", [&] {
    const std::string_view key = literals.string();
    if (missing.erase(key) == 0) {
      fail("one each of descr, fortran_order and shape");
    }
    literals.expect(":");
    if (key == "shape") {
      header.shape = literals.tuple();
    } else if (key == "fortran_order") {
      header.is_fortran_order = literals.boolean();
    } else if (literals.take("[")) {
      throw InputError("it holds a structured array; save one of its fields");
    } else {
      header.descr = literals.string();
    }
  });
  if (!missing.empty() || !literals.is_at_end()) {
    fail(missing.empty() ? "its end" : *missing.begin());
  }
  return header;
}

}  // namespace variate::cli
