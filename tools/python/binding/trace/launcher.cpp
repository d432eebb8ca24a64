// The launch of a Python kernel, which runs no Python once the kernel has been traced.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/numpy.hpp"
#include "tools/python/binding/pytorch.hpp"
#include "tools/python/binding/trace/kernels.hpp"
#include "tools/python/binding/trace/values.hpp"
#include "tools/python/binding/watch.hpp"

namespace variate::python {
namespace {

using runtime::Argument;

/// A parameter's annotation, in the order of `Kind` in _kernel.py. `other` is settled in Python.
enum class Kind : u8 { any, read, written, key, comptime, real, integer, truth, other };

struct Parameter {
  std::string name;
  Kind kind;
};

Extent to_extent(nb::handle count) {
  const char* name = "the number of invocations";
  if (!nb::isinstance<nb::tuple>(count) && !nb::isinstance<nb::list>(count)) {
    return to_word(count, name);
  }
  const Shape counts = to_shape(count, name);
  switch (counts.size()) {
    case 1: return counts[0];
    case 2: return {counts[0], counts[1]};
    case 3: return {counts[0], counts[1], counts[2]};
    default: throw InputError(fmt::format("a launch has 1 to 3 axes, not {}", counts.size()));
  }
}

/// The arguments of one call: what a kernel is specialised on, and what it is passed.
class Call {
 public:
  /// With a device, the host's arrays are copied to it and back. Without values, only the types
  /// count.
  Call(nb::handle kernel, const std::optional<Device>& device, bool has_values)
      : kernel_(kernel),
        loans_(device ? Loans(*device) : Loans()),
        has_device_(device.has_value()),
        copies_(device && device->info().kind != DeviceKind::cpu),
        has_values_(has_values) {
    // These sizes stay within the allocator's quickest class.
    arguments_.reserve(20);
    arrays_.reserve(6);
  }

  void add(const Parameter& parameter, nb::handle value) {
    switch (parameter.kind) {
      case Kind::any: add_any(parameter, value); break;
      case Kind::read:
      case Kind::written: add_array(parameter, value); break;
      case Kind::key: add_key(parameter, value); break;
      case Kind::comptime: add_comptime(value); break;
      case Kind::real: add_if(PyFloat_CheckExact(value.ptr()), parameter, value); break;
      case Kind::integer: add_if(PyLong_CheckExact(value.ptr()), parameter, value); break;
      case Kind::truth: add_if(PyBool_Check(value.ptr()), parameter, value); break;
      case Kind::other: add_settled(parameter, value); break;
    }
  }

  /// Three bytes for each argument, which _kernel.py reads.
  nb::bytes codes() const { return nb::bytes(codes_.data(), codes_.size()); }

  /// The codes, paired with each comptime value in turn.
  nb::object signature() const {
    nb::object all = codes();
    for (const nb::object& value : comptime_) {
      all = nb::make_tuple(all, value);
    }
    return all;
  }

  void launch(const TracedKernel& traced, Extent invocations) {
    for (const Lent& array : arrays_) {
      if (traced.is_written[array.place] && !array.is_writable) {
        borrow(array.owner, array.name, true);
      }
    }
    if (arrays_.empty() && !has_device_) {
      loans_ = Loans(Device::open("cpu"));
    }
    loans_.run([&] {
      const std::vector<Copy> copies = copies_ ? upload(traced) : std::vector<Copy>();
      std::erase_if(arguments_, [&](const Argument& each) {
        return !traced.is_kept[&each - arguments_.data()];
      });
      if (traced.guarded) {
        traced.guarded->launch(loans_.device(), invocations, arguments_, copies_);
      } else {
        loans_.device().launch_with(traced.kernel, invocations, arguments_);
      }
      for (const Copy& copy : copies) {
        if (copy.is_written) {
          copy.buffer.read_bytes(copy.source);
        }
      }
    });
  }

 private:
  struct Lent {
    nb::handle owner;
    const char* name;
    AnyBuffer buffer;
    /// Among the arguments.
    std::size_t place;
    bool is_writable;
  };

  struct Copy {
    std::span<std::byte> source;
    AnyBuffer buffer;
    bool is_written;
  };

  void add_code(char form, DType dtype = {}, std::size_t rank = 0) {
    for (const char part : {form, static_cast<char>(dtype), static_cast<char>(rank)}) {
      codes_.push_back(part);
    }
  }

  template <Scalar T>
  void add_scalar(T number) {
    arguments_.push_back(Argument::scalar(number));
  }

  void add_any(const Parameter& parameter, nb::handle value) {
    if (PyFloat_CheckExact(value.ptr())) {
      add_code('f');
      add_scalar(static_cast<float>(PyFloat_AS_DOUBLE(value.ptr())));
      add_scalar(PyFloat_AS_DOUBLE(value.ptr()));
    } else if (PyBool_Check(value.ptr())) {
      add_code('b');
      add_scalar(value.is(nb::handle(Py_True)));
    } else if (i64 number = 0; PyLong_CheckExact(value.ptr()) && nb::try_cast(value, number)) {
      add_code('i');
      add_scalar(number);
    } else if (to_host_key(value)) {
      add_key(parameter, value);
    } else if (numpy::is_array(value) || pytorch::is_tensor(value) ||
               nb::hasattr(value.type(), "__dlpack__")) {
      add_array(parameter, value);
    } else {
      add_settled(parameter, value);
    }
  }

  void add_if(bool is_plain, const Parameter& parameter, nb::handle value) {
    if (is_plain) {
      add_any(parameter, value);
    } else {
      add_settled(parameter, value);
    }
  }

  /// Python gives a plain number, the dtype and bits of a typed one, or None for a comptime value.
  void add_settled(const Parameter& parameter, nb::handle value) {
    const nb::object settled = call_python(kernel_.attr("_settle"), parameter.name, value);
    if (settled.is_none()) {
      add_comptime(value);
    } else if (nb::isinstance<nb::tuple>(settled)) {
      const DType dtype = to_dtype(to_text(settled[0], "dtype"));
      add_code('s', dtype);
      arguments_.push_back({.dtype = dtype, .bits = nb::cast<u64>(settled[1])});
    } else {
      add_any(parameter, settled);
    }
  }

  void add_comptime(nb::handle value) {
    static const nb::handle freeze =
        nb::getattr(nb::module_::import_("variate._lang.watching"), "freeze").release();
    add_code('c');
    const bool is_own_key = PyLong_CheckExact(value.ptr()) || PyUnicode_CheckExact(value.ptr());
    comptime_.push_back(is_own_key ? nb::borrow(value) : call_python(freeze, value));
  }

  void add_key(const Parameter& parameter, nb::handle value) {
    if (const std::optional<Key> key = to_host_key(value)) {
      add_code('k');
      add_scalar(key->seed);
      add_scalar(key->stream);
      return;
    }
    const char* name = parameter.name.c_str();
    if (!nb::hasattr(value, "__dlpack__")) {
      const std::string message =
          fmt::format("{} must be a variate.Key or an array of its two words, not {}", name,
                      Py_TYPE(value.ptr())->tp_name);
      throw nb::type_error(message.c_str());
    }
    const DeviceKeys keys(borrow(value, name, false));
    if (element_count(keys.shape()) != 1) {
      throw InputError(fmt::format("{} holds {} keys; pass one, and call its fold_in in the kernel",
                                   name, shape_text(keys.shape())));
    }
    add_code('K', keys.words().dtype());
    add_buffer({value, name, keys.words(), arguments_.size(), false});
  }

  void add_array(const Parameter& parameter, nb::handle value) {
    const char* name = parameter.name.c_str();
    const bool is_written = has_values_ && parameter.kind == Kind::written;
    const AnyTensor tensor = borrow(value, name, is_written);
    add_code('a', tensor.dtype(), tensor.shape().size());
    add_buffer({value, name, tensor.buffer(), arguments_.size(), is_written});
    add_scalar(tensor.origin());
    for (const u64 length : tensor.shape()) {
      add_scalar(length);
    }
    for (const i64 stride : tensor.strides()) {
      add_scalar(stride);
    }
  }

  void add_buffer(Lent array) {
    arguments_.push_back(array.buffer.argument());
    arrays_.push_back(std::move(array));
  }

  AnyTensor borrow(nb::handle array, const char* name, bool is_written) {
    if (copies_) {
      return is_written ? loans_.to_copy_to(array, name) : loans_.to_copy_from(array, name);
    }
    return is_written ? loans_.to_write(array, name) : loans_.to_read(array, name);
  }

  /// An array that is passed twice is copied once.
  std::vector<Copy> upload(const TracedKernel& traced) {
    std::vector<Copy> copies;
    for (const Lent& array : arrays_) {
      const AnyBuffer& given = array.buffer;
      if (given.device() == loans_.device() || given.device().info().kind == DeviceKind::gpu) {
        continue;
      }
      const std::span source(given.host_data(), given.size_bytes());
      const bool is_written = traced.is_written[array.place];
      auto copy = std::ranges::find_if(copies, [&](const Copy& other) {
        return (is_written || other.is_written) &&
               std::less()(source.data(), std::to_address(other.source.end())) &&
               std::less()(other.source.data(), std::to_address(source.end()));
      });
      if (copy == copies.end()) {
        copy = copies.insert(copy,
                             {source, loans_.device().empty(given.dtype(), given.size()), false});
        copy->buffer.write_bytes(source);
      } else if (copy->source.data() != source.data() || copy->source.size() != source.size()) {
        throw InputError(fmt::format(
            "{} overlaps another array, so the two cannot be copied to a device; pass a copy of it",
            array.name));
      }
      copy->is_written |= is_written;
      arguments_[array.place] = copy->buffer.argument();
    }
    return copies;
  }

  nb::handle kernel_;
  Loans loans_;
  bool has_device_;
  bool copies_;
  bool has_values_;
  std::string codes_;
  std::vector<nb::object> comptime_;
  std::vector<Argument> arguments_;
  std::vector<Lent> arrays_;
};

/// The base of variate.Kernel. Its Python objects are attributes of that, for the collector's sake.
class Launcher {
 public:
  Launcher(const std::vector<std::string>& names, const std::vector<u8>& kinds,
           std::size_t positional)
      : positional_(positional) {
    for (std::size_t k = 0; k < names.size(); ++k) {
      parameters_.push_back({names[k], static_cast<Kind>(kinds.at(k))});
    }
  }

  void launch(nb::handle self, nb::handle count, const nb::args& args,
              const nb::kwargs& named) const {
    const Extent invocations = to_extent(count);
    const nb::handle device =
        PyDict_GET_SIZE(named.ptr()) == 0 ? nullptr : PyDict_GetItemString(named.ptr(), "device");
    std::optional<Device> other;
    if (is_given(device)) {
      other = Device::open(nb::str(device).c_str());
    }
    pytorch::check_vmap();
    Call call(self, other, true);
    const nb::object traced = specialize(self, call, bind(self, args, named, device.is_valid()));
    call.launch(nb::cast<const TracedKernel&>(traced), invocations);
  }

  nb::object specialization(nb::handle self, const nb::args& args, const nb::kwargs& named) const {
    Call call(self, Device::open("reference"), false);
    return specialize(self, call, bind(self, args, named, false));
  }

 private:
  /// A value for each parameter.
  nb::tuple bind(nb::handle self, const nb::args& args, const nb::kwargs& named,
                 bool has_device) const {
    static const nb::handle defaults = PyUnicode_InternFromString("_defaults");
    if (args.size() == parameters_.size() && args.size() == positional_ &&
        PyDict_GET_SIZE(named.ptr()) == 0) {
      return args;
    }
    nb::list values(args);
    std::size_t unused = named.size() - (has_device ? 1 : 0);
    for (std::size_t k = args.size(); k < parameters_.size(); ++k) {
      const char* name = parameters_[k].name.c_str();
      nb::handle value = PyDict_GetItemString(named.ptr(), name);
      unused -= value.is_valid() ? 1 : 0;
      if (!value.is_valid()) {
        value = PyDict_GetItemString(nb::getattr(self, defaults).ptr(), name);
      }
      if (value.is_valid()) {
        values.append(value);
      }
    }
    if (args.size() > positional_ || unused > 0 || values.size() != parameters_.size()) {
      call_python(self.attr("_refuse"), args, named);
    }
    return nb::tuple(values);
  }

  nb::object specialize(nb::handle self, Call& call, const nb::tuple& values) const {
    static const nb::handle cache = PyUnicode_InternFromString("_traced");
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      call.add(parameters_[k], values[k]);
    }
    const nb::object signature = call.signature();
    const nb::object known =
        nb::borrow(PyDict_GetItem(nb::getattr(self, cache).ptr(), signature.ptr()));
    if (known.is_valid() && !nb::cast<const Watch&>(nb::borrow<nb::tuple>(known)[1]).is_stale()) {
      return nb::borrow<nb::tuple>(known)[0];
    }
    return call_python(self.attr("_specialize"), signature, call.codes(), values);
  }

  std::vector<Parameter> parameters_;
  std::size_t positional_;
};

}  // namespace

void define_launcher(nb::module_& module) {
  using Self = nb::pointer_and_handle<Launcher>;
  nb::class_<Launcher>(module, "Launcher")
      .def(nb::init<const std::vector<std::string>&, const std::vector<u8>&, std::size_t>())
      .def(
          "launch",
          [](Self self, nb::handle count, const nb::args& args, const nb::kwargs& named) {
            self.p->launch(self.h, count, args, named);
          },
          "launch(count, *args, device=None, **named)\n\nRuns at least `count` invocations, or "
          "as many along each axis of a tuple, on the arrays' own device and stream.")
      .def("_specialization", [](Self self, const nb::args& args, const nb::kwargs& named) {
        return self.p->specialization(self.h, args, named);
      });
  nb::list names;
  for (const DType dtype : all_dtypes) {
    names.append(dtype_text(dtype));
  }
  module.attr("dtype_names") = names;
}

}  // namespace variate::python
