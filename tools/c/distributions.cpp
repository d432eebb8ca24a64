#include <cstring>

#include <fmt/core.h>

#include "boundary.hpp"
#include "host_array.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/ir/support/suggest.hpp"

using namespace variate;
using namespace variate::c;

namespace {

/// Gathers the elements on the host, since a kernel would need a compiler.
Array copy_to_array(const AnyTensor& tensor) {
  const Shape& shape = tensor.shape();
  const u64 count = element_count(shape);
  const u64 width = size_of(tensor.dtype());
  std::vector<std::byte> bytes(count * width);
  for (u64 place = 0; place < count; ++place) {
    u64 source = tensor.origin();
    u64 rest = place;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      source += rest % shape[axis] * tensor.strides()[axis];
    }
    std::memcpy(&bytes[place * width], tensor.buffer().host_data() + source * width, width);
  }
  return array_from_bytes(tensor.dtype(), shape, bytes);
}

/// `make` is given the parameter's description.
template <class Make>
variate_status set(variate_distribution* distribution, const char* name, const Make& make) {
  return guarded([&] {
    Distribution& value = required(distribution, "the distribution")->value;
    const std::size_t place = value.family().find_param(required(name, "the parameter's name"));
    value.set(place, make(value.family().description.params[place]));
  });
}

variate_status set_number(variate_distribution* distribution, const char* name, Number number) {
  return set(distribution, name, [&](const ParamInfo& info) {
    if (info.range.kind == Range::Kind::choice && number < 0) {
      throw InputError(
          fmt::format("{} cannot be negative; set it with variate_set_choice", info.name));
    }
    return Param(number);
  });
}

}  // namespace

const char* variate_distribution_name(size_t index) {
  const char* name = nullptr;
  guarded([&] { name = index < catalogue().size() ? catalogue()[index]->name().c_str() : name; });
  return name;
}

const char* variate_param_name(const char* distribution, size_t index) {
  const char* name = nullptr;
  guarded([&] {
    const Family& family = find_distribution(required(distribution, "the name")).family();
    const std::vector<ParamInfo>& params = family.description.params;
    name = index < params.size() ? params[index].name.c_str() : name;
  });
  return name;
}

const char* variate_engine_name(size_t index) {
  const char* name = nullptr;
  // The engines' names are literals, and so end in a zero.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  guarded([&] { name = index < engines().size() ? engines()[index]->name.data() : name; });
  return name;
}

variate_status variate_distribution_create(const char* name, variate_distribution** made) {
  return create(made, [&] { return find_distribution(required(name, "the name")); });
}

void variate_distribution_destroy(variate_distribution* distribution) {
  destroy(distribution);
}

variate_status variate_set_real(variate_distribution* distribution, const char* name,
                                double value) {
  return set_number(distribution, name, value);
}

variate_status variate_set_int(variate_distribution* distribution, const char* name,
                               int64_t value) {
  return set_number(distribution, name, value);
}

variate_status variate_set_uint(variate_distribution* distribution, const char* name,
                                uint64_t value) {
  return set_number(distribution, name, value);
}

variate_status variate_set_choice(variate_distribution* distribution, const char* name,
                                  const char* choice) {
  return set(distribution, name, [&](const ParamInfo& info) {
    if (info.range.kind != Range::Kind::choice) {
      throw InputError(fmt::format("{} has no choices; it must be {}", info.name, info.range.text));
    }
    return Param::comptime(
        find_name(info.name, required(choice, "the choice"), info.range.choices));
  });
}

variate_status variate_set_array(variate_distribution* distribution, const char* name,
                                 const DLTensor* values) {
  return set(distribution, name, [&](const ParamInfo& /*info*/) {
    const Array array =
        copy_to_array(dlpack::borrow(*required(values, "the array"), Device::open("reference")));
    return array.shape().empty() ? Param(array[0]) : Param(array);
  });
}

variate_status variate_set_tensor(variate_distribution* distribution, const char* name,
                                  const DLTensor* values) {
  return set(distribution, name, [&](const ParamInfo& /*info*/) {
    return Param(dlpack::borrow(*required(values, "the tensor")));
  });
}
