// Draws from the catalogue, inside traced code. A key is the handles of its seed and its stream.

#include "tools/python/binding/trace/draws.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/trace/values.hpp"
#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/draw/random_stream.hpp"
#include "variate/distributions/primitives/unit_interval.hpp"

namespace variate::python {
namespace {

KeyArg key_of(AnyValue seed, AnyValue stream) {
  return {Value<u64>(seed), Value<u64>(stream)};
}

template <class Word>
AnyValue unit_of(AnyValue bits, bool is_open) {
  const Operand<Word> word(Value<Word>(bits), python_line());
  return (is_open ? open_unit(word) : unit(word)).any();
}

}  // namespace

Distribution traced_distribution(std::size_t family, const nb::tuple& params) {
  const SourceLine where = python_line();
  std::vector<nb::handle> on_host;
  for (const nb::handle param : params) {
    on_host.push_back(nb::isinstance<AnyValue>(param) ? nb::handle() : param);
  }
  try {
    Loans loans(Device::open("reference"));
    Distribution distribution = to_distribution(family_at(family), on_host, loans);
    for (std::size_t place = 0; place < on_host.size(); ++place) {
      if (!on_host[place].is_valid()) {
        distribution.set(place, Param(nb::cast<AnyValue>(params[place]), where));
      }
    }
    return distribution;
  } catch (const InputError& error) {
    throw KernelError(where, error.what());
  }
}

void define_draws(nb::module_& module) {
  nb::class_<RandomStream>(module, "Stream")
      .def("__init__",
           [](RandomStream* self, AnyValue seed, AnyValue stream, AnyValue number) {
             const SourceLine where = python_line();
             new (self) RandomStream(key_of(seed, stream), {number, where}, where);
           })
      .def("next", [](RandomStream& rng, std::string_view dtype, std::size_t family,
                      const nb::tuple& params) {
        return rng.next(to_dtype(dtype), traced_distribution(family, params), python_line());
      });
  module.def("draw_line", [](AnyValue seed, AnyValue stream, AnyValue line, int size,
                             std::string_view dtype, std::size_t family, const nb::tuple& params) {
    return draw_line(to_dtype(dtype), traced_distribution(family, params), key_of(seed, stream),
                     {line, python_line()}, size);
  });
  module.def("fold_in_traced", [](AnyValue seed, AnyValue stream, AnyValue data) {
    const KeyArg key = fold_in(key_of(seed, stream), {Value<u64>(data), python_line()});
    return nb::make_tuple(key.seed.any(), key.stream.any());
  });
  module.def("unit", [](AnyValue bits, bool is_open) {
    return bits.type().scalar == DType::u64 ? unit_of<u64>(bits, is_open)
                                            : unit_of<u32>(bits, is_open);
  });
}

}  // namespace variate::python
