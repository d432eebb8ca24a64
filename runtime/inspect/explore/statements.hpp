#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "variate/ir/core/program.hpp"
#include "variate/ir/text/listing.hpp"
#include "variate/runtime/support/json.hpp"

namespace variate::runtime {

/// The C++ statements that a page's listings lead back to.
class Statements {
 public:
  /// Notes the files that a kernel was written in.
  void add_files(const ir::Program& program);
  u64 number_of(const Origin& origin);

  /// By their numbers. Each has its place, and its text unless its file is not to be found.
  Json describe() const;

 private:
  std::string text_of(const std::string& file) const;

  std::set<std::string_view> files_;
  std::map<Origin, u64> numbers_;
};

}  // namespace variate::runtime
