// The calls of an elementwise function. The usual ones run no Python, and variate/_elementwise.py
// prepares all others.

#include <algorithm>
#include <exception>
#include <utility>

#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "tools/python/binding/allocation.hpp"
#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/call_slots.hpp"
#include "tools/python/binding/calls.hpp"
#include "tools/python/binding/cupy.hpp"
#include "tools/python/binding/elementwise_function.hpp"
#include "tools/python/binding/numpy.hpp"
#include "tools/python/binding/pytorch.hpp"
#include "variate/distributions/export/target_tuning.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/inspect/explore.hpp"
#include "variate/runtime/inspect/export.hpp"

namespace variate::python {
namespace {

using Role = ElementArguments::Role;

/// A parameter of the Python function. The key is the first, if there is one.
struct Slot {
  nb::object name;
  std::string text;
  Role role;
  bool may_be_positional;
  /// Null if it has no default.
  nb::object fallback;
};

struct Function : ElementFunction {
  /// Without slots, every call goes through Python.
  Function(nb::object tracer, const std::vector<nb::tuple>& described)
      : ElementFunction(std::move(tracer)) {
    for (const nb::tuple& each : described) {
      slots.push_back({each[0], nb::cast<std::string>(each[0]), Role{nb::cast<char>(each[1])},
                       nb::cast<bool>(each[2]), each.size() > 3 ? each[3] : nb::object()});
    }
  }

  std::vector<Slot> slots;
};

bool is_usual_array(nb::handle value) {
  return numpy::is_array(value) || cupy::is_array(value) ||
         (pytorch::is_tensor(value) && !pytorch::has_no_values(value));
}

class UsualCall {
 public:
  explicit UsualCall(Function& function)
      : function_(function), arguments_(loans_, function.takes_key()) {}

  /// Null if Python must deal with it.
  nb::object run(const nb::args& given, const nb::kwargs& named) {
    if (!bind(given, named) || !pytorch::is_eager() || !borrow_outputs() || !borrow_inputs()) {
      return {};
    }
    const std::shared_ptr<Specialization> traced = function_.specialize(arguments_);
    const FillOptions options = to_options(first_, shard_, {}, {});
    ElementCall call{
        std::move(key_), std::move(arguments_.inputs()), {}, options.first, options.shard};
    nb::object result = nb::borrow(out_);
    if (outputs_.empty()) {
      const std::optional<Shape> keys = call.key ? std::optional(Shape()) : std::nullopt;
      result = allocate(shape_of(*traced, call.inputs, keys, std::nullopt), traced->results);
    }
    call.shape = outputs_.front().shape();
    static const auto& plain_map = *new Algorithm;
    loans_.run([&] { std::move(call).run(traced->function, plain_map, std::move(outputs_)); });
    return result;
  }

 private:
  bool bind(const nb::args& given, const nb::kwargs& named) {
    static const nb::handle out = PyUnicode_InternFromString("out");
    static const nb::handle first = PyUnicode_InternFromString("first");
    static const nb::handle shard = PyUnicode_InternFromString("shard");
    std::size_t bound = 0;
    const auto find = [&](nb::handle name) {
      const nb::handle value = PyDict_GetItem(named.ptr(), name.ptr());
      bound += value.is_valid() ? 1 : 0;
      return value;
    };
    values_.reserve(function_.slots.size());
    for (const Slot& slot : function_.slots) {
      const bool is_positional = values_.size() < given.size() && slot.may_be_positional;
      bound += is_positional ? 1 : 0;
      const nb::handle value = is_positional ? nb::handle(given[values_.size()]) : find(slot.name);
      values_.push_back(value.is_valid() ? value : slot.fallback);
    }
    if (const nb::handle given_out = find(out)) {
      out_ = given_out.ptr();
    }
    first_ = find(first);
    shard_ = find(shard);
    return !values_.empty() && bound == given.size() + named.size() &&
           std::ranges::all_of(values_, &nb::handle::is_valid);
  }

  std::span<PyObject* const> outs() const {
    return PyTuple_CheckExact(out_)
               ? std::span<PyObject* const>(PySequence_Fast_ITEMS(out_), PyTuple_GET_SIZE(out_))
               : std::span(&out_, is_given(out_) ? 1 : 0);
  }

  bool borrow_outputs() {
    if (!is_given(out_)) {
      return true;
    }
    const std::span all = outs();
    if (all.empty() || !std::ranges::all_of(all, is_usual_array)) {
      return false;
    }
    for (const nb::handle each : all) {
      arguments_.note(outputs_.emplace_back(loans_.to_write(each, "out")).dtype());
    }
    return true;
  }

  bool borrow_inputs() {
    const std::size_t keys = function_.takes_key() ? 1 : 0;
    for (std::size_t k = keys; k < values_.size(); ++k) {
      PyObject* value = values_[k].ptr();
      const Slot& slot = function_.slots[k];
      const bool is_array = slot.role != Role::comptime && !PyFloat_CheckExact(value) &&
                            !PyLong_CheckExact(value) && !PyBool_Check(value);
      if (const auto same = std::ranges::find(outs(), value); is_array && same != outs().end()) {
        arguments_.add(outputs_[same - outs().begin()]);
        continue;
      }
      if (is_array && !is_usual_array(value)) {
        return false;
      }
      arguments_.add(value, slot.role, slot.text.c_str());
      if (is_array && !is_beside_others(value, arguments_.inputs().back().tensor()->buffer())) {
        return false;
      }
    }
    return (keys == 0 || borrow_key(values_.front())) && (beside_.is_valid() || !outputs_.empty());
  }

  bool borrow_key(nb::handle key) {
    if (const std::optional<Key> on_host = to_host_key(key)) {
      key_ = *on_host;
      return true;
    }
    if (!is_usual_array(key)) {
      return false;
    }
    const DeviceKeys keys(loans_.to_read(key, "key"));
    key_ = keys;
    return keys.shape().empty() && is_beside_others(key, keys.words());
  }

  bool is_beside_others(nb::handle array, const AnyBuffer& buffer) {
    beside_ = !beside_.is_valid() || numpy::is_array(beside_) ? array : beside_;
    return buffer.device() == loans_.device();
  }

  nb::object allocate(const Shape& shape, const std::vector<DType>& dtypes) {
    static const nb::handle device_name = PyUnicode_InternFromString("device");
    nb::list arrays;
    for (const DType dtype : dtypes) {
      const nb::object array =
          numpy::is_array(beside_) ? empty_in_numpy(shape, dtype)
          : cupy::is_array(beside_)
              ? empty_in_cupy(shape, dtype, nb::getattr(beside_, device_name))
              : empty_in_pytorch(shape, dtype, nb::getattr(beside_, device_name));
      outputs_.push_back(loans_.to_initialize(array));
      arrays.append(array);
    }
    return dtypes.size() == 1 ? nb::object(arrays[0]) : nb::tuple(arrays);
  }

  Function& function_;
  Loans loans_;
  ElementArguments arguments_;
  std::vector<nb::handle> values_;
  PyObject* out_ = Py_None;
  nb::handle first_;
  nb::handle shard_;
  /// The array beside which results are allocated.
  nb::handle beside_;
  std::optional<AnyKey> key_;
  std::vector<AnyTensor> outputs_;
};

nb::object call(nb::handle self, const nb::args& given, const nb::kwargs& named) {
  if (nb::object result = UsualCall(nb::cast<Function&>(self)).run(given, named)) {
    return result;
  }
  return sleeping_at_exit([&] { return self.attr("_call")(*given, **named); });
}

PyObject* call_slot(PyObject* self, PyObject* given, PyObject* named) {
  try {
    const nb::object keywords = named == nullptr ? nb::dict() : nb::borrow(named);
    return call(self, nb::borrow<nb::args>(given), nb::borrow<nb::kwargs>(keywords))
        .release()
        .ptr();
  } catch (const std::exception&) {
    return raise_in_python(std::current_exception());
  }
}

/// Each of `values` is the tuple (name, role, value).
ElementArguments to_arguments(const nb::list& values, Loans& loans, bool has_key,
                              bool copies = false) {
  ElementArguments arguments(loans, has_key, copies);
  for (const nb::handle each : values) {
    arguments.add(each[2], Role{nb::cast<char>(each[1])}, nb::cast<const char*>(each[0]));
  }
  return arguments;
}

std::optional<Shape> to_optional_shape(nb::handle lengths, const char* name) {
  return lengths.is_none() ? std::nullopt : std::optional(to_shape(lengths, name));
}

/// Gives the specialization, the results' shape, and for each input its dtype and, if it is a
/// number, its bits.
nb::tuple outline(Function& function, nb::handle keys_shape, const nb::list& values,
                  nb::handle size, bool is_double) {
  Loans loans;
  ElementArguments arguments = to_arguments(values, loans, function.takes_key());
  arguments.note(is_double ? DType::f64 : DType::f32);
  const std::shared_ptr<Specialization> traced = function.specialize(arguments);
  const Shape shape = shape_of(*traced, arguments.inputs(), to_optional_shape(keys_shape, "key"),
                               to_optional_shape(size, "size"));
  nb::list inputs;
  for (const MapInput& input : arguments.inputs()) {
    inputs.append(nb::make_tuple(static_cast<int>(input.dtype()),
                                 input.tensor() ? nb::none() : nb::cast(input.argument().bits)));
  }
  return nb::make_tuple(traced, from_shape(shape), inputs);
}

/// `place` is the tuple (shape, first, shard).
ElementCall to_call(ElementArguments arguments, const nb::tuple& place) {
  const FillOptions options = to_options(place[1], place[2], {}, {});
  return {std::nullopt, std::move(arguments.inputs()), to_shape(place[0], "size"), options.first,
          options.shard};
}

/// With the name of a device, the arrays are on the host, and are copied there and back.
void run(const Specialization& traced, nb::handle key, const nb::list& values,
         const nb::tuple& place, const Algorithm& algorithm, const nb::list& outs,
         nb::handle device_name) {
  if (!key.is_none()) {
    pytorch::check_vmap();
  }
  const bool copies = !device_name.is_none();
  Loans loans;
  std::vector<AnyTensor> outputs;
  for (const nb::handle out : outs) {
    outputs.push_back(copies ? loans.to_copy_to(out, "out") : loans.to_write(out, "out"));
  }
  ElementCall call = to_call(to_arguments(values, loans, !key.is_none(), copies), place);
  if (!key.is_none()) {
    call.key = to_key(key, loans, copies);
  }
  if (copies) {
    Loans there(Device::open(to_text(device_name, "device")));
    there.run([&] { call.run_on(there.device(), traced.function, algorithm, outputs); });
  } else {
    loans.run([&] { std::move(call).run(traced.function, algorithm, outputs); });
  }
}

/// The kernel of a map, for arrays of these layouts on the kind of device that a target is for.
Kernel kernel_of(const Specialization& traced, nb::handle key, const nb::list& values,
                 const nb::tuple& place, const nb::list& outs, Target target) {
  Loans loans;
  ElementCall call = to_call(to_arguments(values, loans, !key.is_none()), place);
  std::size_t number = 0;
  for (MapInput& input : call.inputs) {
    input = input.tensor() != nullptr ? MapInput(stand_in(*input.tensor(), number++)) : input;
  }
  if (nb::isinstance<Outline>(key)) {
    call.key = DeviceKeys(stand_in(nb::cast<const Outline&>(key), number++));
  } else if (!key.is_none()) {
    call.key = Key{};
  }
  std::vector<AnyTensor> outputs;
  for (const nb::handle out : outs) {
    outputs.push_back(nb::isinstance<Outline>(out)
                          ? stand_in(nb::cast<const Outline&>(out), number++)
                          : stand_in(loans.to_read(out, "out"), number++));
  }
  const GilRelease release;
  return map_kernel(outputs, std::move(call).source(traced.function), device_kind_of(target));
}

/// `what` is "emit", "export" or "explore". It gives files by their names, or one without a name.
nb::dict inspect(const Specialization& traced, nb::handle key, const nb::list& values,
                 const nb::tuple& place, const nb::list& outs, std::string_view what,
                 std::string_view target_name, std::string_view architecture) {
  const Target target =
      what == "export" && target_name == "cpu" ? Target::llvm : parse_target(target_name);
  const Kernel kernel = kernel_of(traced, key, values, place, outs, target);
  std::vector<ExportedFile> files;
  Loans(Device::open("reference")).run([&] {
    if (what == "export") {
      files = export_kernel(kernel, target, architecture);
    } else {
      files.push_back({"", what == "emit" ? emit(kernel, target, architecture) : explore(kernel)});
    }
  });
  nb::dict by_name;
  for (const auto& [name, bytes] : files) {
    by_name[name.c_str()] = nb::bytes(bytes.data(), bytes.size());
  }
  return by_name;
}

/// It only borrows the two functions, which take and give lists of handles.
void make_reduction(Reduction* self, nb::handle identity, nb::handle combine) {
  new (self) Reduction(
      [identity] {
        const nb::gil_scoped_acquire gil;
        return nb::cast<ir::Values>(call_python(identity));
      },
      [combine](ir::Values earlier, ir::Values later) {
        const nb::gil_scoped_acquire gil;
        return nb::cast<ir::Values>(
            call_python(combine, nb::cast(std::move(earlier)), nb::cast(std::move(later))));
      });
}

Reduction built_in_reduction(std::string_view name) {
  const std::vector<std::string_view> names = {"sum", "prod", "min", "max"};
  const std::array all = {Reduction::sum(), Reduction::product(), Reduction::minimum(),
                          Reduction::maximum()};
  return all.at(find_name("reduction", name, names));
}

void make_algorithm(Algorithm* self, std::string_view name, const Reduction& reduction, bool option,
                    bool has_positions, nb::handle order) {
  const std::vector<std::string_view> names = {"map", "reduce", "scan", "sort", "select"};
  new (self) Algorithm{static_cast<Algorithm::Kind>(find_name("algorithm", name, names)), reduction,
                       option, has_positions, to_shape(order, "axis")};
}

std::vector<std::string> result_names(const Specialization& traced) {
  std::vector<std::string> names(traced.results.size());
  std::ranges::transform(traced.results, names.begin(), dtype_text);
  return names;
}

}  // namespace

void define_elementwise(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Outline>(module, "Outline")
      .def("__init__", [](Outline* self, nb::handle shape, std::string_view dtype) {
        new (self) Outline{to_shape(shape, "a length"), parse_dtype(dtype)};
      });
  nb::class_<TypedNumber>(module, "TypedNumber")
      .def("__init__", [](TypedNumber* self, u64 bits, std::string_view dtype) {
        new (self) TypedNumber{{.dtype = parse_dtype(dtype), .bits = bits}};
      });
  nb::class_<Reduction>(module, "Reduction")
      .def("__init__", make_reduction, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def_static("built_in", built_in_reduction);
  nb::class_<Algorithm>(module, "Algorithm")
      .def("__init__", make_algorithm, nb::keep_alive<1, 3>());
  nb::class_<Specialization>(module, "Specialization")
      .def_prop_ro("dtypes", result_names)
      .def("run", run, any, any, any, any, any, any)
      .def("inspect", inspect, any, any, any, any, any, any, any)
      .def("keep_for_xla", [](const Specialization& traced, const Algorithm& algorithm) {
        return keep_for_xla(traced.function, algorithm);
      });
  nb::class_<Function>(module, "ElementFunction")
      .def(nb::init<nb::object, const std::vector<nb::tuple>&>())
      .def("__call__", call)
      .def("_outline", outline, any, any, any, any);
  module.def("show_elementwise_as", [](nb::handle type, nb::handle method) {
    reinterpret_cast<PyTypeObject*>(type.ptr())->tp_call = call_slot;
    show_method(type, "__call__", method);
  });
}

}  // namespace variate::python
