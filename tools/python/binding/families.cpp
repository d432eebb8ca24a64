#include "tools/python/binding/families.hpp"

#include <mutex>
#include <stdexcept>
#include <vector>

#include "variate/distributions/model/tabulated.hpp"
#include "variate/distributions/samplers/catalogue.hpp"

namespace variate::python {
namespace {

/// XLA's threads read it without the GIL.
struct Added {
  std::mutex mutex;
  std::vector<const Family*> families;
};

Added& added() {
  static auto& only = *new Added;
  return only;
}

}  // namespace

std::span<const Family* const> families() {
  static const auto& all = *[] {
    auto* list = new std::vector(catalogue().begin(), catalogue().end());
    list->push_back(&sampling::tabulated_family());
    return list;
  }();
  return all;
}

const Family& family_at(std::size_t place) {
  if (place < families().size()) {
    return *families()[place];
  }
  const std::scoped_lock lock(added().mutex);
  if (place - families().size() >= added().families.size()) {
    throw std::out_of_range("the catalogue has no such entry");
  }
  return *added().families[place - families().size()];
}

std::size_t add_family(const Family& family) {
  const std::scoped_lock lock(added().mutex);
  added().families.push_back(&family);
  return families().size() + added().families.size() - 1;
}

}  // namespace variate::python
