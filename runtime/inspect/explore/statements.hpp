#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "variate/ir/core/program.hpp"
#include "variate/ir/text/listing.hpp"

namespace variate::runtime {

/// Gives the text of a Python source, which may be no file, such as a notebook's cell.
void provide_python_source(const std::string& file, std::string text);

/// The statements that a page's listings lead back to.
class Statements {
 public:
  struct Quote {
    std::string place;
    /// Empty if the file cannot be found.
    std::string text;
  };

  /// Notes the files that a kernel was written in.
  void add_files(const ir::Program& program);
  u64 number_of(const Origin& origin);

  /// The statements, in the order of their numbers.
  std::vector<Quote> quotes() const;

 private:
  std::string text_of(const std::string& file) const;

  std::set<std::string_view> files_;
  std::map<Origin, u64> numbers_;
};

}  // namespace variate::runtime
