#include <nanobind/stl/string_view.h>

#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/calls.hpp"

namespace variate::python {
namespace {

std::vector<double> doubles_in(const nb::bytes& bytes) {
  std::vector<double> numbers(bytes.size() / sizeof(double));
  std::ranges::copy(std::span(bytes.c_str(), numbers.size() * sizeof(double)),
                    reinterpret_cast<char*>(numbers.data()));
  return numbers;
}

/// The function maps the bytes of doubles to as many. It is only borrowed, since a law may be
/// destroyed without the GIL. It is called only while a law is made, and variate.Law keeps it.
RealFunction borrowed(nb::handle function) {
  if (nb::isinstance<RealFunction>(function)) {
    return nb::cast<RealFunction>(function);
  }
  return RealFunction::of_batches([function](std::span<double> numbers) {
    const nb::bytes places(numbers.data(), numbers.size_bytes());
    const std::vector<double> values = doubles_in(nb::bytes(call_python(function, places)));
    if (values.size() != numbers.size()) {
      throw InputError("a law's function must give one number for each that it is given");
    }
    std::ranges::copy(values, numbers.begin());
  });
}

/// Traces a function from one handle to another.
void trace_function(RealFunction* self, nb::handle body) {
  const std::function<Value<double>(Value<double>)> function = [&](Value<double> x) {
    return Value<double>(nb::cast<AnyValue>(call_python(body, nb::cast(x.any()))));
  };
  new (self) RealFunction(function);
}

nb::bytes table_of(const Law& law, std::string_view dtype) {
  const Array words = law.as_param().law()->table(parse_dtype(dtype));
  return nb::bytes(words.data(), words.size() * size_of(words.dtype()));
}

}  // namespace

void define_laws(nb::module_& module) {
  nb::class_<RealFunction>(module, "RealFunction").def("__init__", trace_function);
  nb::class_<Law>(module, "Law")
      .def_static("from_log_density",
                  [](nb::handle function, double low, double high, const nb::bytes& points) {
                    return Law::from_log_density(borrowed(function), {low, high},
                                                 doubles_in(points));
                  })
      .def_static("from_cdf",
                  [](nb::handle function, double low, double high) {
                    return Law::from_cdf(borrowed(function), {low, high});
                  })
      .def_static("from_histogram",
                  [](const nb::bytes& weights, const nb::bytes& edges) {
                    return Law::from_histogram(doubles_in(weights), doubles_in(edges));
                  })
      .def_static("of",
                  [](std::size_t family, const nb::tuple& params) {
                    Loans loans;
                    return to_distribution(family_at(family), params, loans).law();
                  })
      .def("truncated", &Law::truncated)
      .def("table", table_of)
      .def("support",
           [](const Law& law) { return nb::make_tuple(law.support().low, law.support().high); });
}

}  // namespace variate::python
