#pragma once

#include <map>
#include <string>
#include <vector>

#include "variate/ir/listing.hpp"
#include "variate/runtime/json.hpp"

namespace variate::runtime {

/// The lines and origins of a page. Its listings repeat each other, so they hold only numbers.
class LinePool {
 public:
  /// The numbers of its lines, and for each line those of its origins.
  Json add(const Listing& listing);
  /// The numbers of its lines.
  Json add_text(std::string_view text);

  Json lines() const;
  /// Each has its place, and its C++ text if that can be read.
  Json origins() const;

 private:
  std::map<std::string, u64> lines_;
  std::map<Origin, u64> origins_;
};

}  // namespace variate::runtime
