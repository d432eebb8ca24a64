#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace variate::codegen {

/// The nearest identifier that every target accepts: ASCII letters, digits and single underscores
/// between them, starting with a letter, and of modest length. Any bytes at all may be given.
std::string to_identifier(std::string_view name);

/// Whether `word` is in `list`, where each word has a space on both sides.
bool is_among(std::string_view list, std::string_view word);

/// Hands out identifiers that differ from each other and from the words that a target reserves.
/// A copy makes an inner scope.
class Names {
 public:
  /// It sees only names without the suffixes that are added here, which no target reserves.
  using IsReserved = std::function<bool(std::string_view)>;

  explicit Names(IsReserved is_reserved) : is_reserved_(std::move(is_reserved)) {}

  /// Returns `x` for the first hint "x", then `x_2`, `x_3`. A reserved word gets an underscore.
  std::string claim(std::string_view hint);

  /// For a value that has no name: `t1`, `t2`.
  std::string claim_numbered(const std::string& stem);

  /// To free the names of an inner scope, pass `release_after` the `count` from before that scope.
  std::size_t count() const { return claims_.size(); }
  void release_after(std::size_t count);

 private:
  struct Claim {
    std::string name;
    /// Empty if the name has no number.
    std::string stem = {};
    int number_before = 0;
  };

  IsReserved is_reserved_;
  std::vector<Claim> claims_;
  std::set<std::string> taken_;
  std::map<std::string, int> last_number_;
};

}  // namespace variate::codegen
