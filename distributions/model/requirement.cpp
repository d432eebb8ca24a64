#include "variate/distributions/model/requirement.hpp"

namespace variate::sampling {

std::string requirement_of(const ParamInfo& info) {
  std::string each(info.range.text);
  if (info.rank == 0 || info.range.kind == Range::Kind::weights) {
    return each;
  }
  return (info.rank == 1 ? "a list of numbers, each " : "a square matrix of numbers, each ") + each;
}

}  // namespace variate::sampling
