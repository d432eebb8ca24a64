#include "variate/distributions/engines/engine.hpp"

#include "variate/distributions/engines/philox.hpp"
#include "variate/ir/suggest.hpp"

namespace variate {

std::span<const Engine* const> engines() {
  static constexpr std::array table = {&philox_engine};
  return table;
}

const Engine& default_engine() {
  return *engines().front();
}

const Engine& find_engine(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Engine* engine : engines()) {
    names.push_back(engine->name);
  }
  return *engines()[find_name("engine", name, names)];
}

}  // namespace variate
