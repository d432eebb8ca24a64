#include <fmt/core.h>

#include "boundary.hpp"

using namespace variate;
using namespace variate::c;

namespace {

variate_key from_key(Key key) {
  return {key.seed, key.stream};
}

}  // namespace

variate_key variate_fold_in(variate_key key, uint64_t data) {
  return from_key(fold_in(to_key(key), data));
}

variate_status variate_split(variate_key key, size_t count, variate_key* keys) {
  return guarded([&] {
    if (count > 0) {
      required(keys, "the place for the keys");
      std::ranges::transform(split(to_key(key), count), keys, from_key);
    }
  });
}

variate_status variate_keys_create(DLDevice device, variate_key key, variate_keys** made) {
  return create(made, [&] { return DeviceKeys(dlpack::device_of(device), to_key(key)); });
}

variate_status variate_keys_create_rows(DLDevice device, const variate_key* keys, size_t rows,
                                        variate_keys** made) {
  return create(made, [&] {
    const variate_key* first = rows == 0 ? keys : required(keys, "the list of keys");
    std::vector<Key> all(rows);
    std::ranges::transform(std::span(first, rows), all.begin(), to_key);
    return DeviceKeys(dlpack::device_of(device), all);
  });
}

variate_status variate_keys_borrow(const DLTensor* words, variate_keys** made) {
  return create(made, [&] { return DeviceKeys(dlpack::borrow(*required(words, "the tensor"))); });
}

void variate_keys_destroy(variate_keys* keys) {
  destroy(keys);
}

variate_status variate_keys_advance(const variate_keys* keys, uint64_t streams,
                                    const variate_host* host) {
  return guarded([&] {
    const DeviceKeys& value = required(keys, "the handle of the keys")->value;
    const Guest guest(value.words().device(), to_host(host));
    value.advance(streams);
  });
}

variate_status variate_keys_fold_in(const variate_keys* keys, const DLTensor* positions,
                                    const variate_keys* folded, const variate_host* host) {
  return guarded([&] {
    const DeviceKeys& value = required(keys, "the handle of the keys")->value;
    const Guest guest(value.words().device(), to_host(host));
    value.fold_in(dlpack::borrow(*required(positions, "the positions")),
                  required(folded, "the handle of the folded keys")->value);
  });
}

variate_status variate_keys_read(const variate_keys* keys, variate_key* to, size_t count,
                                 const variate_host* host) {
  return guarded([&] {
    const DeviceKeys& value = required(keys, "the handle of the keys")->value;
    if (const u64 held = element_count(value.shape()); count != held) {
      throw InputError(fmt::format("there are {} keys, not {}; read them all", held, count));
    }
    const Guest guest(value.words().device(), to_host(host));
    variate_key* first = count == 0 ? to : required(to, "the place for the keys");
    std::ranges::transform(value.read(), first, from_key);
  });
}
