#include "variate/runtime/algorithms/walks/arguments.hpp"

#include "variate/runtime/support/per_thread.hpp"

namespace variate::runtime {

std::vector<Argument>& spare_arguments() {
  return per_thread<Argument, std::vector<Argument>>();
}

}  // namespace variate::runtime
