#include "tools/python/binding/families.hpp"

#include <stdexcept>

#include "variate/distributions/model/tabulated.hpp"
#include "variate/distributions/samplers/catalogue.hpp"

namespace variate::python {

std::span<const Family* const> families() {
  static const auto& all = *[] {
    auto* list = new std::vector(catalogue().begin(), catalogue().end());
    list->push_back(&sampling::tabulated_family());
    return list;
  }();
  return all;
}

const Family& family_at(std::size_t place) {
  if (place >= families().size()) {
    throw std::out_of_range("the catalogue has no such entry");
  }
  return *families()[place];
}

}  // namespace variate::python
