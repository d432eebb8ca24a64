#include "tools/python/binding/watch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "tools/python/binding/gil.hpp"

namespace variate::python {
namespace {

namespace nb = nanobind;

/// A number or a string that was assigned again is still the same.
bool is_same(nb::handle a, nb::handle b) {
  if (a.is(b)) {
    return true;
  }
  if (!a.is_valid() || !b.is_valid() || !a.type().is(b.type())) {
    return false;
  }
  if (PyFloat_Check(a.ptr())) {
    return std::bit_cast<std::uint64_t>(PyFloat_AS_DOUBLE(a.ptr())) ==
           std::bit_cast<std::uint64_t>(PyFloat_AS_DOUBLE(b.ptr()));
  }
  return (PyLong_CheckExact(a.ptr()) || PyUnicode_CheckExact(a.ptr())) && a.equal(b);
}

int traverse_watch(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  return nb::inst_ready(self) ? nb::inst_ptr<Watch>(self)->traverse(visit, arg) : 0;
}

int clear_watch(PyObject* self) {
  if (nb::inst_ready(self)) {
    nb::inst_ptr<Watch>(self)->clear();
  }
  return 0;
}

}  // namespace

nb::object Watch::Entry::read() const {
  switch (kind) {
    case Kind::item: return nb::borrow(PyDict_GetItem(owner.ptr(), key.ptr()));
    case Kind::attribute: return nb::getattr(owner, key, nb::handle());
    case Kind::cell: return nb::borrow(PyCell_GET(owner.ptr()));
    case Kind::size: return nb::int_(nb::len(owner));
    case Kind::list: return nb::steal(PyList_AsTuple(owner.ptr()));
    case Kind::probe: break;
  }
  return call_python(owner);
}

bool Watch::Entry::has_changed() const {
  const nb::object now = read();
  if (kind == Kind::list) {
    const auto before = nb::borrow<nb::tuple>(seen);
    const auto after = nb::borrow<nb::tuple>(now);
    return before.size() != after.size() ||
           !std::equal(before.begin(), before.end(), after.begin(), is_same);
  }
  return kind == Kind::probe ? !now.equal(seen) : !is_same(now, seen);
}

bool Watch::is_stale() const {
  // NOLINTNEXTLINE(modernize-loop-convert): it may grow meanwhile.
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    if (entries_[k].has_changed()) {
      return true;
    }
  }
  return false;
}

void Watch::add(Entry entry) {
  entry.seen = entry.read();
  entries_.push_back(std::move(entry));
}

void Watch::add_item(const nb::dict& owner, nb::handle key) {
  add({Kind::item, owner, nb::borrow(key)});
}

void Watch::add_attribute(nb::handle owner, nb::handle name) {
  add({Kind::attribute, nb::borrow(owner), nb::borrow(name)});
}

void Watch::add_cell(nb::handle cell) {
  if (!PyCell_Check(cell.ptr())) {
    throw nb::type_error("this is no cell of a closure");
  }
  add({Kind::cell, nb::borrow(cell)});
}

void Watch::add_size(const nb::dict& owner) {
  add({Kind::size, owner});
}

void Watch::add_list(const nb::list& owner) {
  add({Kind::list, owner});
}

void Watch::add_probe(nb::handle probe) {
  add({Kind::probe, nb::borrow(probe)});
}

void Watch::forget_changed(std::size_t first) {
  for (std::size_t k = entries_.size(); k-- > first;) {
    if (entries_[k].has_changed()) {
      entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(k));
    }
  }
}

int Watch::traverse(visitproc visit, void* arg) const {
  for (const Entry& entry : entries_) {
    for (PyObject* held : {entry.owner.ptr(), entry.key.ptr(), entry.seen.ptr()}) {
      Py_VISIT(held);
    }
  }
  return 0;
}

void define_watch(nb::module_& module) {
  static const std::array<PyType_Slot, 3> slots = {
      {{Py_tp_traverse, reinterpret_cast<void*>(traverse_watch)},
       {Py_tp_clear, reinterpret_cast<void*>(clear_watch)},
       {0, nullptr}}};
  nb::class_<Watch>(module, "Watch", nb::type_slots(slots.data()))
      .def(nb::init<>())
      .def("is_stale", &Watch::is_stale)
      .def("add_item", &Watch::add_item, nb::arg(), nb::arg().none())
      .def("add_attribute", &Watch::add_attribute)
      .def("add_cell", &Watch::add_cell)
      .def("add_size", &Watch::add_size)
      .def("add_list", &Watch::add_list)
      .def("add_probe", &Watch::add_probe)
      .def("forget_changed", &Watch::forget_changed)
      .def_prop_ro("size", &Watch::size);
}

}  // namespace variate::python
