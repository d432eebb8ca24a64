#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/calls.hpp"
#include "variate/distributions/export/explore_fill.hpp"
#include "variate/distributions/export/target_tuning.hpp"
#include "variate/distributions/model/broadcast.hpp"

namespace variate::python {
namespace {

/// Gives what `work` makes of a fill, which is the tuple (family, params, dtype, size, options).
template <class Work>
auto with_spec(const nb::tuple& fill, const Work& work) {
  Loans loans(Device::open("reference"));
  const Distribution distribution =
      to_distribution(family_at(nb::cast<std::size_t>(fill[0])), nb::tuple(fill[1]), loans);
  const FillSpec spec{.distribution = distribution,
                      .dtype = parse_dtype(to_text(fill[2], "dtype")),
                      .shape = output_shape(distribution, to_shape(fill[3], "size")),
                      .options = to_options(nb::tuple(fill[4]))};
  decltype(work(spec)) result;
  loans.run([&] { result = work(spec); });
  return result;
}

nb::bytes emit_fill(const nb::tuple& fill, nb::handle target_name, nb::handle given_architecture) {
  const Target target = parse_target(to_text(target_name, "target"));
  const std::string_view architecture = to_text(given_architecture, "architecture");
  const std::string source = with_spec(fill, [&](const FillSpec& spec) {
    const FillOptions options =
        options_for_target(spec.distribution, spec.dtype, target, spec.options);
    return emit(fill_kernel(spec.distribution, spec.dtype, device_kind_of(target), options), target,
                architecture);
  });
  return nb::bytes(source.data(), source.size());
}

nb::dict export_files(const nb::tuple& fill, std::string_view target_name,
                      std::string_view architecture, std::string_view prefix, bool functions_only) {
  const Target target = target_name == "cpu" ? Target::llvm : parse_target(target_name);
  const std::vector<ExportedFile> files = with_spec(fill, [&](const FillSpec& spec) {
    return functions_only ? std::vector{export_sampler(spec, target, architecture, prefix)}
                          : export_fill(spec, target, architecture, prefix);
  });
  nb::dict by_name;
  for (const auto& [name, bytes] : files) {
    by_name[name.c_str()] = nb::bytes(bytes.data(), bytes.size());
  }
  return by_name;
}

}  // namespace

void define_inspection(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("emit", emit_fill, any, any, any);
  module.def("export", export_files);
  module.def("explore", [](const nb::tuple& fill) { return with_spec(fill, explore_fill); });
}

}  // namespace variate::python
