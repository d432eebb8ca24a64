#include <cstring>

#include <fmt/core.h>

#include "boundary.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/ir/support/suggest.hpp"

using namespace variate;
using namespace variate::c;

namespace {

/// In row-major order. It asks for no device, so it needs no compiler.
template <class T>
Array copy_as(const AnyTensor& tensor) {
  const Shape& shape = tensor.shape();
  std::vector<T> values(element_count(shape));
  for (u64 place = 0; place < values.size(); ++place) {
    u64 source = tensor.origin();
    u64 rest = place;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      source += rest % shape[axis] * tensor.strides()[axis];
    }
    std::memcpy(&values[place], tensor.buffer().host_data() + source * sizeof(T), sizeof(T));
  }
  return {std::move(values), shape};
}

Array copy_to_array(const AnyTensor& tensor) {
  switch (tensor.dtype()) {
    case DType::f64: return copy_as<double>(tensor);
    case DType::f32: return copy_as<float>(tensor);
    case DType::f16: return copy_as<f16>(tensor);
    case DType::bf16: return copy_as<bf16>(tensor);
    case DType::i8: return copy_as<i8>(tensor);
    case DType::i16: return copy_as<i16>(tensor);
    case DType::i32: return copy_as<i32>(tensor);
    case DType::i64: return copy_as<i64>(tensor);
    case DType::u16: return copy_as<u16>(tensor);
    case DType::u32: return copy_as<u32>(tensor);
    case DType::u64: return copy_as<u64>(tensor);
    default: return copy_as<u8>(tensor);
  }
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
