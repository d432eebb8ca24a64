#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/calls.hpp"
#include "variate/distributions/export/catalogue_json.hpp"
#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/samplers/catalogue.hpp"

namespace variate::python {
namespace {

nb::list list_devices() {
  nb::list entries;
  for (const DeviceInfo& info : Device::list()) {
    entries.append(nb::make_tuple(info.name, info.description, info.problem));
  }
  return entries;
}

std::string_view default_dtype(std::size_t family, const nb::tuple& options) {
  return name_of(family_at(family).default_dtype(*to_options(options).engine));
}

/// Without a size or any parameter with axes, each key has one sample.
nb::tuple shape_for(std::size_t family, const nb::tuple& params, nb::handle size,
                    nb::handle keys_shape) {
  Loans loans;
  const Distribution distribution = to_distribution(family_at(family), params, loans);
  if (!size.is_none()) {
    return from_shape(output_shape(distribution, to_shape(size, "size")));
  }
  Shape shape = batch_shape(distribution).empty() ? to_shape(keys_shape, "key") : Shape();
  for (const u64 length : output_shape(distribution, std::nullopt)) {
    shape.push_back(length);
  }
  return from_shape(shape);
}

void check(std::size_t family, const nb::tuple& params, std::string_view dtype, nb::handle shape,
           const nb::tuple& options, nb::handle key_shape) {
  Loans loans;
  check_fill(to_distribution(family_at(family), params, loans), parse_dtype(dtype),
             to_shape(shape, "size"), Key{}, to_options(options), to_shape(key_shape, "key"));
}

/// Checks the key by checking an empty fill, unless the engine takes every key.
void check_key(u64 seed, u64 stream, const nb::tuple& given_options) {
  const FillOptions options = to_options(given_options);
  const Engine& engine = *options.engine;
  if (!engine.takes_every_key()) {
    check_fill(find_distribution("bits"), engine.word, Shape{0}, {seed, stream}, options);
  }
}

}  // namespace

void define_queries(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("catalogue_json", [] { return sampling::catalogue_json(families()); });
  module.def("devices", list_devices);
  module.def("default_dtype", default_dtype);
  module.def("output_shape", shape_for, any, any, any, any);
  module.def("engine_name",
             [](const nb::tuple& options) { return to_options(options).engine->name; });
  module.def("check", check);
  module.def("check_key", check_key);
  module.def("check_readable",
             [](nb::handle tensor, const char* name) { Loans().to_copy_from(tensor, name); });
}

}  // namespace variate::python
