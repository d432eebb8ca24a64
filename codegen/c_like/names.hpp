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
  /// Asked only about wishes. No target reserves a word with a suffix that is added here.
  using IsReserved = std::function<bool(std::string_view)>;

  explicit Names(IsReserved is_reserved) : is_reserved_(std::move(is_reserved)) {}

  /// `x` for the first that wishes for it, then `x_2`, `x_3`. A reserved word gets `loop_`.
  std::string claim(std::string_view wish);

  /// For a value that has no name: `t1`, `t2`.
  std::string claim_numbered(const std::string& stem);

  /// With a `count` from before an inner scope, it frees the names of that scope.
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
