#include "tests/distributions/cases.hpp"

#include <algorithm>

#include "tests/support/setting.hpp"
#include "variate/distributions/samplers/catalogue.hpp"

namespace variate::test {
namespace {

std::vector<Case> chosen_cases() {
  std::vector<Case> table = real_cases();
  std::ranges::copy(count_cases(), std::back_inserter(table));
  std::erase_if(table, [](const Case& row) {
    return !is_chosen_distribution(row.distribution.family().name());
  });
  return table;
}

}  // namespace

const std::vector<Case>& cases() {
  static const std::vector<Case> table = chosen_cases();
  return table;
}

std::vector<Distribution> typical_distributions() {
  std::vector<Distribution> distributions;
  for (const Family* family : catalogue()) {
    if (!is_chosen_distribution(family->name()) || family->description.sample != Sample::scalar) {
      continue;
    }
    if (family->name() == "permutation" || family->name() == "latin_hypercube") {
      // In an order that is short enough for every dtype, the fit would find values correlated.
      distributions.emplace_back(*family).set("n", 100);
      continue;
    }
    const auto is_its_own = [&](const Case& row) { return &row.distribution.family() == family; };
    const auto row = std::ranges::find_if(cases(), is_its_own);
    if (row == cases().end()) {
      throw Error(family->name() + " is in the catalogue, but has no row in the table of cases");
    }
    distributions.push_back(row->distribution);
  }
  return distributions;
}

std::vector<DType> dtypes_of(const Case& row) {
  const Family& family = row.distribution.family();
  if (!row.dtypes.empty()) {
    return row.dtypes;
  }
  if (family.description.output == Output::real) {
    return {DType::f16, DType::bf16, DType::f32, DType::f64};
  }
  return {family.default_dtype(default_engine())};
}

}  // namespace variate::test
