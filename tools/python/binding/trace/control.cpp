// Branches, loops and locals. A body must not raise, since that would spoil the whole trace.

#include "variate/ir/front/control.hpp"

#include <cstddef>
#include <string_view>

#include <nanobind/stl/string_view.h>

#include "tools/python/binding/gil.hpp"
#include "tools/python/binding/trace/values.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/build/record.hpp"

namespace variate::python {
namespace {

namespace nb = nanobind;

ir::Builder& builder() {
  return ir::Builder::current(python_line());
}

ir::Builder::Body body_of(nb::handle function) {
  return [function] { call_python(function); };
}

void define_locals(nb::module_& module) {
  module.def("scope", [] { return builder().scope(); });
  module.def("declare_local", [](std::size_t scope, AnyValue initial, std::string_view name) {
    return builder().declare_local_in(scope, initial, name, python_line());
  });
  module.def("read_local", [](AnyValue local) { return ir::read_local(local, python_line()); });
  module.def("write_local",
             [](AnyValue local, AnyValue x) { ir::write_local(local, x, python_line()); });
}

}  // namespace

void define_control(nb::module_& module) {
  define_locals(module);
  module.def("branch", [](AnyValue condition, nb::handle then, nb::handle otherwise) {
    builder().add_if(condition, body_of(then), body_of(otherwise), python_line());
  });
  module.def("loop", [](nb::handle body) { builder().add_loop(body_of(body), python_line()); });
  module.def("counted_loop",
             [](AnyValue begin, AnyValue end, AnyValue step, int copies, nb::handle body) {
               const auto each = [&](AnyValue index) { call_python(body, index); };
               ir::counted_loop(begin, end, step, {copies}, each, python_line());
             });
  module.def("iteration",
             [](nb::handle body) { builder().add_block(ir::Block::iteration, body_of(body)); });
  // A jump leaves the innermost block of its kind, so a called function is a kernel to its return.
  module.def("function_body",
             [](nb::handle body) { builder().add_block(ir::Block::kernel, body_of(body)); });
  module.def("attempt", [](nb::handle body) {
    builder().attempt([&] { return nb::cast<bool>(call_python(body)); });
  });
  module.def("note_error",
             [](AnyValue condition) { builder().note_error(condition, python_line()); });
  module.def("break_", [] { break_(python_line()); });
  module.def("continue_", [] { continue_(python_line()); });
  module.def("return_", [] { return_(python_line()); });
}

}  // namespace variate::python
