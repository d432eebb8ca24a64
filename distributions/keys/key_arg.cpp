#include "variate/distributions/keys/key_arg.hpp"

#include "variate/distributions/keys/key_mixing.hpp"

namespace variate {

KeyArg KeyArg::declare(std::string_view name) {
  const std::string prefix = name.empty() ? "" : std::string(name) + "_";
  return {Value<u64>::declare(prefix + "seed"), Value<u64>::declare(prefix + "stream")};
}

KeyArg fold_in(const KeyArg& key, const Operand<u64>& data) {
  return mixing::derive(key, Value<u64>(data), mixing::for_fold_in);
}

}  // namespace variate
