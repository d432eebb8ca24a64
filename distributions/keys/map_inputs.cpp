// How an Elementwise takes a key.

#include "variate/distributions/keys/device_keys.hpp"
#include "variate/distributions/keys/key_arg.hpp"
#include "variate/runtime/algorithms/elementwise/elementwise.hpp"

namespace variate {

KeyArg KeyArg::of_element(runtime::ElementReader& reader) {
  return {reader.next_of_key(), reader.next_of_key()};
}

void append_inputs(std::vector<MapInput>& all, Key key) {
  all.insert(all.end(), {key.seed, key.stream});
}

void append_inputs(std::vector<MapInput>& all, const DeviceKeys& keys) {
  if (element_count(keys.shape()) != 1) {
    throw InputError(
        "an Elementwise takes one key, since each element has a stream of its own; for a key "
        "in each row, pass tensors of seeds and streams that broadcast");
  }
  all.insert(all.end(), {AnyTensor(keys.words(), {}, {}, 0), AnyTensor(keys.words(), {}, {}, 1)});
}

}  // namespace variate
