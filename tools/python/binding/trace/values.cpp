#include "tools/python/binding/trace/values.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "tools/python/binding/trace/arithmetic.hpp"
#include "variate/ir/build/record.hpp"
#include "variate/ir/calculus/rules.hpp"
#include "variate/ir/front/values.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::python {
namespace {

namespace nb = nanobind;

bool is_in_library(nb::handle frame) {
  const nb::object globals =
      nb::steal(PyFrame_GetGlobals(reinterpret_cast<PyFrameObject*>(frame.ptr())));
  const nb::handle name = PyDict_GetItemString(globals.ptr(), "__name__");
  if (!name.is_valid() || !nb::isinstance<nb::str>(name)) {
    return false;
  }
  const std::string_view module = nb::borrow<nb::str>(name).c_str();
  const std::string_view package = module.substr(0, module.find('.'));
  return package == "variate" || package == "numpy" || package == "contextlib";
}

/// The library's messages name the cure as C++ spells it.
std::string in_pythons_words(std::string message) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> words = {{
      {"; carry it out in a Var", "; assign it to a local variable of the function"},
      {"set Math::fast in the kernel's header", "give the decorator math=\"fast\""},
      {"as a Value, or for Weights a DiscreteTable made of their table",
       "of it, or for weights compare rng.unit() with their running sums"},
      {"with if_", "with an if"},
      {"{x, y}", "(x, y)"},
      {"{x, y, z}", "(x, y, z)"},
      {"size() - 1", "its size - 1"},
  }};
  for (const auto& [theirs, ours] : words) {
    if (const std::size_t place = message.find(theirs); place != std::string::npos) {
      message.replace(place, theirs.size(), ours);
    }
  }
  return message;
}

void define_error(nb::module_& module) {
  const nb::tuple bases = nb::make_tuple(nb::handle(PyExc_ValueError), nb::handle(PyExc_TypeError));
  PyObject* type = PyErr_NewExceptionWithDoc(
      "variate.KernelError", "A mistake in traced code. It names the file, the line and the cure.",
      bases.ptr(), nullptr);
  module.attr("KernelError") = nb::handle(type);
  const auto translate = [](const std::exception_ptr& thrown, void* payload) {
    try {
      std::rethrow_exception(thrown);
    } catch (const KernelError& error) {
      PyErr_SetString(static_cast<PyObject*>(payload), in_pythons_words(error.what()).c_str());
    }
  };
  nb::register_exception_translator(translate, type);
}

AnyValue apply_named(std::string_view name, const ir::Values& x) {
  const auto found = std::ranges::find(ir::op_table(), name, &ir::OpInfo::name);
  if (found == ir::op_table().end() || found->arity != std::ssize(x) || x.empty()) {
    throw InternalError("there is no such operation");
  }
  const SourceLine where = python_line();
  if (x.size() == 1) {
    return ir::apply(found->op, {x[0]}, where);
  }
  return x.size() == 2 ? ir::apply(found->op, {x[0], x[1]}, where)
                       : ir::apply(found->op, {x[0], x[1], x[2]}, where);
}

AnyValue constant_of(nb::handle number, std::string_view dtype) {
  const SourceLine where = python_line();
  if (i64 small = 0; nb::try_cast(number, small, false)) {
    return ir::literal(to_dtype(dtype), small, where);
  }
  if (u64 large = 0; nb::try_cast(number, large, false)) {
    return ir::literal(to_dtype(dtype), large, where);
  }
  return ir::literal(to_dtype(dtype), nb::cast<double>(number), where);
}

AnyValue sine_of_pair(const AnyValue& x, SourceLine where) {
  return sin_cos(x, where).sin;
}

AnyValue cosine_of_pair(const AnyValue& x, SourceLine where) {
  return sin_cos(x, where).cos;
}

/// Functions of handles that have one dtype, by name.
nb::dict math_functions() {
  using A = AnyValue;
  using Unary = A (*)(const A&, SourceLine);
  using Binary = A (*)(A, A, SourceLine);
  const std::vector<std::pair<const char*, Unary>> unary = {
      {"log", log<A>},
      {"log_of_normal", log_of_normal<A>},
      {"log2", log2<A>},
      {"log1p", log1p<A>},
      {"exp", exp<A>},
      {"exp2", exp2<A>},
      {"expm1", expm1<A>},
      {"rsqrt", rsqrt<A>},
      {"sin", sin<A>},
      {"cos", cos<A>},
      {"tan", tan<A>},
      {"sine_of_pair", sine_of_pair},
      {"cosine_of_pair", cosine_of_pair},
      {"asin", asin<A>},
      {"acos", acos<A>},
      {"atan", atan<A>},
      {"tanh", tanh<A>},
      {"sigmoid", sigmoid<A>},
      {"erf", erf<A>},
      {"erfc", erfc<A>},
      {"scaled_erfc", scaled_erfc<A>},
      {"normal_quantile", normal_quantile<A>},
      {"lgamma", lgamma<A>},
      {"ceil", ceil<A>},
      {"trunc", trunc<A>},
      {"is_nan", is_nan<A>},
      {"held", [](const A& x, SourceLine) { return ir::held(x); }},
      {"reverse_bits", reverse_bits<A>}};
  const std::vector<std::pair<const char*, Binary>> binary = {
      {"pow", [](A x, A y, SourceLine where) { return pow(x, y, where); }},
      {"atan2", [](A y, A x, SourceLine where) { return atan2(y, x, where); }},
      {"floor_divide", floor_divide},
      {"remainder", floor_remainder},
      {"fmod", truncated_remainder},
      {"left_shift", shift_left},
      {"right_shift", shift_right},
      {"integer_power", integer_power},
      {"copysign", copy_sign}};
  nb::dict all;
  for (const auto& entry : unary) {
    all[entry.first] = nb::cpp_function([f = entry.second](A x) { return f(x, python_line()); });
  }
  for (const auto& entry : binary) {
    all[entry.first] =
        nb::cpp_function([f = entry.second](A x, A y) { return f(x, y, python_line()); });
  }
  return all;
}

}  // namespace

SourceLine python_line() {
  // The IR keeps only a pointer to a file's name. The GIL guards them.
  static auto& files = *new std::set<std::string, std::less<>>;
  nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  const auto raw = [&] { return reinterpret_cast<PyFrameObject*>(frame.ptr()); };
  while (frame.is_valid() && is_in_library(frame)) {
    frame = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(raw())));
  }
  if (!frame.is_valid()) {
    return {};
  }
  const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(raw())));
  const nb::str file = code.attr("co_filename");
  return {files.emplace(file.c_str()).first->c_str(), PyFrame_GetLineNumber(raw())};
}

DType to_dtype(std::string_view name) {
  const auto* found = std::ranges::find(all_dtypes, name, dtype_text);
  return found == all_dtypes.end() ? parse_dtype(name) : *found;
}

void define_values(nb::module_& module) {
  define_error(module);
  nb::class_<AnyValue>(module, "Handle")
      .def_prop_ro("dtype", [](AnyValue x) { return dtype_text(x.type().scalar); })
      .def_prop_ro("width", [](AnyValue x) { return x.type().width; })
      .def_prop_ro("bits", [](AnyValue x) { return ir::constant_bits(x, python_line()); })
      .def("name", [](AnyValue x, std::string_view name) { ir::set_name(x, name, python_line()); });
  module.def("python_line", [] {
    const SourceLine where = python_line();
    return nb::make_tuple(where.file, where.line);
  });
  module.def("constant", constant_of);
  module.def("apply", apply_named);
  module.def("convert", [](AnyValue x, std::string_view dtype) {
    return cast(to_dtype(dtype), {x, python_line()});
  });
  module.def("bit_cast", [](AnyValue x, std::string_view dtype) {
    return bit_cast(to_dtype(dtype), {x, python_line()});
  });
  module.def("make_line", [](const ir::Values& all) { return ir::make_line(all, python_line()); });
  module.def("extract", [](AnyValue line, int k) { return ir::extract(line, k, python_line()); });
  module.attr("math_functions") = math_functions();
}

}  // namespace variate::python
