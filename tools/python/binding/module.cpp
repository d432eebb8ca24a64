#include "tools/c/host_array.hpp"
#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/calls.hpp"
#include "tools/python/binding/streams.hpp"
#include "tools/python/binding/xla_targets.hpp"

namespace variate::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  }
}

void define_keys(nb::module_& module) {
  module.def("fold_in", [](u64 seed, u64 stream, u64 data) {
    const Key key = fold_in({seed, stream}, data);
    return nb::make_tuple(key.seed, key.stream);
  });
  module.def("split", [](u64 seed, u64 stream, u64 count) {
    nb::list words;
    for (const Key key : split({seed, stream}, count)) {
      words.append(nb::make_tuple(key.seed, key.stream));
    }
    return words;
  });
}

/// The values must be contiguous and on the host.
void make_array(Array* array, nb::handle values) {
  Loans loans;
  const AnyTensor tensor = loans.to_copy_from(values, "values");
  const AnyBuffer& buffer = tensor.buffer();
  new (array) Array(c::array_from_bytes(tensor.dtype(), tensor.shape(),
                                        {buffer.host_data(), buffer.size_bytes()}));
}

template <class T>
nb::tuple contents_as(const Array& array) {
  std::vector<T> values(array.size());
  for (u64 k = 0; k < array.size(); ++k) {
    values[k] = static_cast<T>(array[k]);
  }
  return nb::make_tuple(nb::bytearray(values.data(), values.size() * sizeof(T)),
                        dtype_text(dtype_of<T>()).c_str());
}

/// The bytes and their dtype. `host_values` in _arrays.py has widened every Array to one of these.
nb::tuple array_contents(const Array& array) {
  if (is_float(array.dtype())) {
    return array.dtype() == DType::f32 ? contents_as<float>(array) : contents_as<double>(array);
  }
  return is_signed(array.dtype()) ? contents_as<i64>(array) : contents_as<u64>(array);
}

void define_params(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def("__init__", make_array)
      .def("_contents", array_contents)
      .def_prop_ro("shape", [](const Array& array) { return from_shape(array.shape()); });
  nb::class_<Placeholder>(module, "Placeholder")
      .def("__init__", [](Placeholder* self, nb::handle shape) {
        new (self) Placeholder{to_shape(shape, "a length")};
      });
}

nb::list xla_targets() {
  nb::list entries;
  for (const xla::Target& target : xla::targets()) {
    const nb::capsule handler(reinterpret_cast<const void*>(target.handler));
    entries.append(nb::make_tuple(target.name, target.platform, handler));
  }
  return entries;
}

void define_process_hooks(nb::module_& module) {
  module.def("before_fork", before_fork, nb::call_guard<GilRelease>());
  module.def("after_fork_in_parent", after_fork_in_parent);
  module.def("after_fork_in_child", after_fork_in_child);
  // It runs later than the hooks of `atexit`, one of which may still wait for a daemon thread.
  Py_AtExit(before_exit);
}

void define_module(nb::module_& module) {
  // Objects that a daemon thread or a framework still holds at exit are not leaks.
  nb::set_leak_warnings(false);
  ir::use_numpy_dtype_names();
  nb::register_exception_translator(translate_error);
  module.attr("version") = VARIATE_VERSION;
  module.def("xla_targets", xla_targets);
  define_keys(module);
  define_params(module);
  define_calls(module);
  define_shortcut(module);
  define_streams(module);
  define_bit_generator(module);
  define_queries(module);
  define_inspection(module);
  define_laws(module);
  define_own_families(module);
  define_elementwise(module);
  define_kernels(module);
  define_process_hooks(module);
}

}  // namespace
}  // namespace variate::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro settles the signature.
NB_MODULE(_core, module) {
  variate::python::define_module(module);
}
