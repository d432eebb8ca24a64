#include "variate/distributions/catalogue.hpp"

#include "variate/distributions/samplers.hpp"
#include "variate/ir/suggest.hpp"

namespace variate {

std::span<const Family* const> catalogue() {
  // clang-format off
  static const std::array families = {
      &family_of<Bits>(),
      &family_of<Uniform>(),
      &family_of<Normal>(),
      &family_of<Gamma>(),
      &family_of<Beta>(),
      &family_of<Bernoulli>(),
      &family_of<Discrete>(),
  };
  // clang-format on
  return families;
}

Distribution find_distribution(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Family* family : catalogue()) {
    names.emplace_back(family->name());
  }
  return Distribution(*catalogue()[find_name("distribution", name, names)]);
}

}  // namespace variate
