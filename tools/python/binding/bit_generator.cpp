// The C side of variate.BitGenerator, and what lets a Generator derive from NumPy's.

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>

#include <nanobind/nanobind.h>
#include <unistd.h>

#include "tools/python/binding/calls.hpp"
#include "tools/python/binding/fork_gate.hpp"
#include "tools/python/binding/gil.hpp"
#include "tools/python/binding/streams.hpp"
#include "variate/distributions/fill/fill.hpp"
#include "variate/distributions/samplers/count/integers.hpp"
#include "variate/runtime/backends/host_device.hpp"
#include "variate/runtime/core/address_space.hpp"
#include "variate/runtime/core/guest.hpp"

namespace variate::python {
namespace {

namespace nb = nanobind;

/// The start of `bitgen_t` in numpy/random/bitgen.h.
struct Functions {
  void* state;
  u64 (*next_uint64)(void*);
  u32 (*next_uint32)(void*);
  double (*next_double)(void*);
  u64 (*next_raw)(void*);
};

/// Hands out 64-bit words, each block of which takes one of a generator's streams. C callers hold
/// the bit generator's lock, but seldom the GIL.
class Words {
 public:
  static constexpr u64 block_size = 1024;

  /// Makes the functions in a BitGenerator's capsule draw from this.
  Words(nb::object streams, nb::handle capsule)
      : owner_(std::move(streams)), streams_(nb::cast<Streams*>(owner_)) {
    void* functions = PyCapsule_GetPointer(capsule.ptr(), "BitGenerator");
    if (functions == nullptr) {
      throw nb::python_error();
    }
    *static_cast<Functions*>(functions) = {
        .state = this,
        .next_uint64 = next_of,
        .next_uint32 = [](void* self) { return static_cast<u32>(next_of(self) >> 32); },
        .next_double =
            [](void* self) { return static_cast<double>(next_of(self) >> 11) * 0x1p-53; },
        .next_raw = next_of};
  }
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;

  /// The stream of the current block, and how many of its words are left.
  nb::tuple position() const { return nb::make_tuple(left_ > 0 ? stream_ : 0, left_); }

  void seek(u64 seed, u64 stream, u64 left) {
    if (left > block_size) {
      throw InputError("a bit generator's state has too many words left; use one that it gave");
    }
    if (left > 0) {
      draw_block({seed, stream});
    }
    stream_ = stream;
    left_ = left;
  }

 private:
  using Block = std::array<u64, block_size>;

  static u64 next_of(void* state) {
    Words& self = *static_cast<Words*>(state);
    if (self.left_ == 0) {
      const PyGILState_STATE gil = sleeping_at_exit(PyGILState_Ensure);
      self.take_block();
      PyGILState_Release(gil);
    }
    return (*self.block_)[block_size - self.left_--];
  }

  void take_block() {
    const Key key = streams_->take();
    try {
      streams_->claim(key.stream);
      draw_block(key);
    } catch (const std::exception& error) {
      // NumPy's interface has no way to fail, and its rejection loops need words in order to end.
      PyErr_SetString(PyExc_RuntimeError, error.what());
      PyErr_WriteUnraisable(owner_.ptr());
      std::ranges::transform(split(fold_in(key, getpid()), block_size), block().begin(),
                             &Key::seed);
    }
    stream_ = key.stream;
    left_ = block_size;
  }

  /// These are the engine's own words if it has all of them, and are made uniform if not.
  void draw_block(Key key) {
    const auto address = reinterpret_cast<std::uintptr_t>(block().data());
    const GilRelease release;
    const ForkGuard guard;
    const Device cpu = runtime::host_device(runtime::Platform::cpu, 0);
    const Guest guest(cpu, {});
    fill(runtime::buffer_at(cpu, address, DType::u64, block_size),
         Integers{.high = ~u64{0}, .endpoint = true}, key, streams_->options());
  }

  /// Most generators never need one.
  Block& block() {
    if (!block_) {
      block_ = std::make_unique<Block>();
    }
    return *block_;
  }

  nb::object owner_;
  Streams* streams_;
  std::unique_ptr<Block> block_;
  u64 stream_ = 0;
  u64 left_ = 0;
};

PyTypeObject& as_type(nb::handle type) {
  if (!PyType_Check(type.ptr())) {
    throw nb::type_error("a class is needed");
  }
  return *reinterpret_cast<PyTypeObject*>(type.ptr());
}

/// Pickles of protocols 0 and 1 make their object with `object.__new__`, which Python refuses if
/// the nearest base without a `__new__` in Python has another constructor.
void allow_object_new(nb::handle type) {
  as_type(type).tp_new = PyBaseObject_Type.tp_new;
}

/// Exchanges the fields of `blank`'s class, from which that of `object` derives. So an object from
/// `object.__new__` gets what the constructor that it skipped would have set.
void swap_fields(nb::handle object, nb::handle blank) {
  PyTypeObject& base = as_type(blank.type());
  if (!PyObject_TypeCheck(object.ptr(), &base)) {
    throw nb::type_error("the object must be of the blank's class");
  }
  auto* ours = reinterpret_cast<char*>(object.ptr());
  auto* theirs = reinterpret_cast<char*>(blank.ptr());
  std::swap_ranges(ours + sizeof(PyObject), ours + base.tp_basicsize, theirs + sizeof(PyObject));
}

}  // namespace

void define_bit_generator(nb::module_& module) {
  nb::class_<Words>(module, "Words")
      .def(nb::init<nb::object, nb::handle>())
      .def("position", &Words::position)
      .def("seek", &Words::seek);
  module.def("allow_object_new", allow_object_new);
  module.def("swap_fields", swap_fields);
}

}  // namespace variate::python
