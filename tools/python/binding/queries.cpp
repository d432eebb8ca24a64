#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/calls.hpp"
#include "tools/python/binding/wording.hpp"
#include "variate/distributions/export/target_tuning.hpp"
#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/samplers/catalogue.hpp"

namespace variate::python {
namespace {

nb::object default_of(const ParamInfo& info, const Param& param) {
  if (!param.is_number() || (info.range.kind == Range::Kind::choice && param.number() < 0)) {
    return nb::none();
  }
  return nb::float_(static_cast<double>(param.number()));
}

nb::dict describe_param(const ParamInfo& info, const Param& default_value) {
  nb::list choices;
  for (const std::string_view choice : info.range.choices) {
    choices.append(choice);
  }
  nb::dict entry;
  entry["name"] = info.name;
  entry["meaning"] = for_python(info.meaning);
  entry["range"] = info.range.text;
  entry["rank"] = info.rank;
  entry["needs_host"] = needs_host(info);
  entry["choices"] = choices;
  entry["default"] = default_of(info, default_value);
  return entry;
}

nb::dict describe_family(const Family& family) {
  const Description& description = family.description;
  nb::list params;
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const nb::dict param = describe_param(description.params[k], family.defaults[k]);
    param["is_length"] = description.params[k].name == description.length_param;
    params.append(param);
  }
  nb::dict entry;
  entry["name"] = description.name;
  entry["params"] = params;
  entry["summary"] = for_python(description.summary);
  entry["support"] = for_python(description.support);
  entry["method"] = for_python(description.method);
  entry["limits"] = for_python(description.limits);
  entry["is_discrete"] = is_discrete(family);
  entry["has_own_axis"] =
      description.sample == Sample::vector || description.sample == Sample::ordering;
  return entry;
}

nb::list list_catalogue() {
  nb::list entries;
  for (const Family* family : catalogue()) {
    entries.append(describe_family(*family));
  }
  return entries;
}

nb::list list_engines() {
  nb::list names;
  for (const Engine* engine : engines()) {
    names.append(engine->name);
  }
  return names;
}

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

nb::dict describe_engine(const nb::tuple& options) {
  const Engine& engine = *to_options(options).engine;
  nb::dict entry;
  entry["stream_bits"] = engine.stream_bits;
  entry["ignores_key"] = engine.kind == Engine::Kind::quasi && !engine.is_scrambled;
  return entry;
}

/// By way of a fill of nothing, which is spared for the engines that take every key.
void check_key(u64 seed, u64 stream, const nb::tuple& given_options) {
  const FillOptions options = to_options(given_options);
  const Engine& engine = *options.engine;
  if (engine.stream_bits < 64 || engine.kind == Engine::Kind::sequential) {
    check_fill(find_distribution("bits"), engine.word, Shape{0}, {seed, stream}, options);
  }
}

nb::bytes emit_fill(std::size_t family, const nb::tuple& params, std::string_view dtype_name,
                    const nb::tuple& given_options, nb::handle target_name,
                    nb::handle given_architecture) {
  Loans loans(Device::open("reference"));
  const Distribution distribution = to_distribution(family_at(family), params, loans);
  const FillOptions asked = to_options(given_options);
  const Target target = parse_target(to_text(target_name, "target"));
  const std::string_view architecture = to_text(given_architecture, "architecture");
  const DType dtype = parse_dtype(dtype_name);
  std::string source;
  loans.run([&] {
    const FillOptions options = options_for_target(distribution, dtype, target, asked);
    source = emit(fill_kernel(distribution, dtype, device_kind_of(target), options), target,
                  architecture);
  });
  return nb::bytes(source.data(), source.size());
}

}  // namespace

void define_queries(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("catalogue", list_catalogue);
  module.def("engines", list_engines);
  module.def("devices", list_devices);
  module.def("default_dtype", default_dtype);
  module.def("output_shape", shape_for, any, any, any, any);
  module.def("describe_engine", describe_engine);
  module.def("check", check);
  module.def("check_key", check_key);
  module.def("check_readable",
             [](nb::handle tensor, const char* name) { Loans().to_copy_from(tensor, name); });
  module.def("emit", emit_fill, any, any, any, any, any, any);
}

}  // namespace variate::python
