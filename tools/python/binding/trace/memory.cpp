// Parameters, arrays and tables, and all that the invocations of a workgroup do together.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "tools/python/binding/gil.hpp"
#include "tools/python/binding/trace/values.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::python {
namespace {

namespace nb = nanobind;
using ir::Values;

Index to_index(AnyValue place) {
  return {place, python_line()};
}

AnyValue update(const AnyArray& array, std::string_view name, AnyValue place, const Values& x) {
  const std::vector<std::string_view> names = {"add", "min", "max",      "and",
                                               "or",  "xor", "exchange", "compare_exchange"};
  const auto atomic = static_cast<Atomic>(find_name("atomic", name, names));
  return atomic == Atomic::compare_exchange
             ? array.update(atomic, to_index(place), {x.at(0), x.at(1)})
             : array.update(atomic, to_index(place), {x.at(0)});
}

void define_arrays(nb::module_& module) {
  nb::class_<AnyArray>(module, "Memory")
      .def("load", [](const AnyArray& array, AnyValue place,
                      int count) { return array.load(to_index(place), count); })
      .def("store", [](const AnyArray& array, AnyValue place,
                       AnyValue x) { array.store(to_index(place), x); })
      .def("update", update);
  module.def("declare_buffer",
             [](std::string_view name, std::string_view dtype, bool is_read, bool is_written) {
               const Access writing = is_read ? Access::read_write : Access::write;
               return AnyArray::buffer(name, to_dtype(dtype), is_written ? writing : Access::read);
             });
  module.def("declare_argument", [](std::string_view name, std::string_view dtype) {
    return ir::declare_argument(name, to_dtype(dtype));
  });
  module.def("declare_shared", [](std::string_view name, std::string_view dtype, u32 size) {
    return AnyArray::shared(name, to_dtype(dtype), size, python_line());
  });
  module.def("mark_tensor", ir::mark_tensor);
  module.def("check_index", [](AnyValue place, AnyValue index, std::size_t axis, AnyValue length) {
    return ir::check_index(Value<u64>(place), to_index(index), axis, Value<u64>(length)).any();
  });
  module.def("lookup", [](const std::string& name, std::string_view dtype,
                          const std::vector<u64>& bits, AnyValue index) {
    return ir::lookup(name, {to_dtype(dtype)}, bits, index, python_line());
  });
  module.def("print", [](const std::string& format, const Values& values) {
    ir::append_to_log({format, python_line()}, values);
  });
}

/// Without an axis, it counts through all three.
template <class T, T (*flat)(SourceLine), T (*along)(Axis, SourceLine)>
auto of_grid(std::optional<u8> axis) {
  const T result = axis ? along(static_cast<Axis>(*axis), python_line()) : flat(python_line());
  if constexpr (std::same_as<T, int>) {
    return result;
  } else {
    return result.any();
  }
}

void define_grid(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("global_index", of_grid<Value<u64>, global_index, global_index>, any);
  module.def("workgroup_index", of_grid<Value<u32>, workgroup_index, workgroup_index>, any);
  module.def("local_index", of_grid<Value<u32>, local_index, local_index>, any);
  module.def("workgroup_size", of_grid<int, workgroup_size, workgroup_size>, any);
  module.def("workgroup_count",
             [](u8 axis) { return workgroup_count(static_cast<Axis>(axis), python_line()).any(); });
}

ir::Combine combine_by(nb::handle function) {
  return [function](const Values& a, const Values& b) {
    return nb::cast<Values>(call_python(function, a, b));
  };
}

void define_collectives(nb::module_& module) {
  module.def("barrier", [] { barrier(python_line()); });
  module.def("reduce_workgroup", [](const Values& values, nb::handle combine) {
    return ir::reduce_workgroup(values, combine_by(combine), python_line());
  });
  module.def("scan_workgroup", [](const Values& values, nb::handle combine) {
    return ir::scan_workgroup(values, combine_by(combine), python_line());
  });
  module.def("shift_workgroup", [](const Values& values, const Values& first) {
    return ir::shift_workgroup(values, first, python_line());
  });
  nb::class_<Subgroup>(module, "Subgroup")
      .def("__init__", [](Subgroup* self, int width) { new (self) Subgroup(width, python_line()); })
      .def("lane", [](Subgroup group) { return group.lane().any(); })
      .def("index", [](Subgroup group) { return group.index().any(); })
      .def("shuffle",
           [](Subgroup group, const Values& values, AnyValue lane) {
             return ir::shuffle(group.width(), values, Value<u32>(lane), python_line());
           })
      .def("ballot",
           [](Subgroup group, AnyValue condition) {
             return group.ballot({Value<bool>(condition), python_line()}).any();
           })
      .def("reduce",
           [](Subgroup group, const Values& values, nb::handle combine) {
             return ir::reduce_subgroup(group.width(), values, combine_by(combine), python_line());
           })
      .def("scan", [](Subgroup group, const Values& values, nb::handle combine) {
        return ir::scan_subgroup(group.width(), values, combine_by(combine), python_line());
      });
}

}  // namespace

void define_memory(nb::module_& module) {
  define_arrays(module);
  define_grid(module);
  define_collectives(module);
}

}  // namespace variate::python
