// A callable that stands in for a distribution's function or method. It serves the usual calls
// without running any Python, and passes all others to the function that it wraps.

#include <nanobind/nanobind.h>
#include <structmember.h>

#include "tools/python/binding/call_slots.hpp"
#include "tools/python/binding/calls.hpp"
#include "tools/python/binding/usual_call.hpp"

namespace variate::python {
namespace {

/// One parameter of the Python function.
struct Slot {
  nb::object name;
  bool is_required;
  bool may_be_positional;
  /// Where its argument goes. With neither, any argument but None is for Python to deal with.
  std::optional<std::size_t> param = {};
  nb::handle CallArguments::* member = nullptr;
  /// Whether an integer in its position is a mistake that Python reports.
  bool suspects_integers = false;
};

Slot slot_for(const Family& family, nb::handle description) {
  using Member = std::pair<std::string_view, nb::handle CallArguments::*>;
  static constexpr std::array members = {
      Member{"self", &CallArguments::source},   Member{"key", &CallArguments::source},
      Member{"size", &CallArguments::size},     Member{"dtype", &CallArguments::dtype},
      Member{"device", &CallArguments::device}, Member{"out", &CallArguments::out},
      Member{"first", &CallArguments::first},   Member{"shard", &CallArguments::shard},
      Member{"engine", &CallArguments::engine}, Member{"math", &CallArguments::math}};
  Slot slot{description[0], nb::cast<bool>(description[1]), nb::cast<bool>(description[2])};
  const std::string_view name = to_text(slot.name, "a name");
  const std::vector<ParamInfo>& params = family.description.params;
  if (const auto param = std::ranges::find(params, name, &ParamInfo::name); param != params.end()) {
    slot.param = param - params.begin();
    slot.suspects_integers = name == "temperature";
  } else if (const auto* member = std::ranges::find(members, name, &Member::first);
             member != members.end()) {
    slot.member = member->second;
  }
  return slot;
}

class Shortcut {
 public:
  Shortcut(nb::object function, const Family& family, const nb::list& slots)
      : function_(std::move(function)), family_(family) {
    for (const nb::handle each : slots) {
      slots_.push_back(slot_for(family, each));
    }
    is_method_ = to_text(slots_.front().name, "a name") == "self";
    takes_lone_end_ = is_method_ && family.name() == "integers";
  }

  PyObject* call(PyObject* const* values, std::size_t flagged_count, PyObject* names) {
    if (const std::optional<CallArguments> given =
            bind(values, PyVectorcall_NARGS(flagged_count), names)) {
      static const nb::handle streams_name = PyUnicode_InternFromString("_streams");
      const nb::object state = is_method_ ? nb::getattr(given->source, streams_name) : nb::object();
      Streams* streams = is_method_ ? nb::cast<Streams*>(state) : nullptr;
      if (nb::object result = try_usual_call(family_, *given, streams, recent_)) {
        return result.release().ptr();
      }
    }
    return sleeping_at_exit(
        [&] { return PyObject_Vectorcall(function_.ptr(), values, flagged_count, names); });
  }

 private:
  /// Names are compared by identity, since those in source code are interned.
  std::optional<CallArguments> bind(PyObject* const* values, std::size_t positional,
                                    PyObject* names) const {
    const std::span keywords =
        names == nullptr ? std::span<PyObject*>()
                         : std::span(PySequence_Fast_ITEMS(names), PyTuple_GET_SIZE(names));
    CallArguments given;
    std::size_t bound = 0;
    for (std::size_t k = 0; k < slots_.size(); ++k) {
      const Slot& slot = slots_[k];
      const bool is_positional = k < positional && slot.may_be_positional;
      const std::size_t place =
          is_positional
              ? k
              : positional + (std::ranges::find(keywords, slot.name.ptr()) - keywords.begin());
      const nb::handle value = place < positional + keywords.size() ? values[place] : nullptr;
      if ((slot.is_required && !is_given(value)) ||
          (is_positional && slot.suspects_integers && PyLong_Check(value.ptr()))) {
        return std::nullopt;
      }
      bound += value.is_valid() ? 1 : 0;
      if (slot.param) {
        given.params[*slot.param] = value;
      } else if (slot.member != nullptr) {
        given.*slot.member = value;
      } else if (is_given(value)) {
        return std::nullopt;
      }
    }
    if (takes_lone_end_ && !is_given(given.params[1])) {
      given.params[1] = std::exchange(given.params[0], {});
    }
    return bound == positional + keywords.size() ? std::optional(given) : std::nullopt;
  }

  nb::object function_;
  const Family& family_;
  std::vector<Slot> slots_;
  bool is_method_;
  /// As in NumPy, a generator's `integers(5)` gives the end and not the start.
  bool takes_lone_end_;
  RecentCalls recent_;
};

/// Each is made as the package is imported, and never freed.
struct ShortcutObject {
  PyObject head;
  vectorcallfunc call;
  PyObject* attributes;
  PyObject* weak_references;
  Shortcut* shortcut;
};

PyObject* call_shortcut(PyObject* self, PyObject* const* values, std::size_t count,
                        PyObject* names) {
  try {
    return reinterpret_cast<ShortcutObject*>(self)->shortcut->call(values, count, names);
  } catch (const std::exception&) {
    return raise_in_python(std::current_exception());
  }
}

PyObject* bind_to_instance(PyObject* self, PyObject* instance, PyObject* /*type*/) {
  return is_given(instance) ? PyMethod_New(self, instance) : Py_NewRef(self);
}

/// It is pickled by its name, as a function is.
PyObject* reduce_to_name(PyObject* self, PyObject* /*unused*/) {
  return PyObject_GetAttrString(self, "__qualname__");
}

nb::object make_type() {
  static std::array members = {
      PyMemberDef{"__vectorcalloffset__", T_PYSSIZET, offsetof(ShortcutObject, call), READONLY,
                  nullptr},
      PyMemberDef{"__dictoffset__", T_PYSSIZET, offsetof(ShortcutObject, attributes), READONLY,
                  nullptr},
      PyMemberDef{"__weaklistoffset__", T_PYSSIZET, offsetof(ShortcutObject, weak_references),
                  READONLY, nullptr},
      PyMemberDef{}};
  static std::array properties = {
      PyGetSetDef{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, nullptr, nullptr},
      PyGetSetDef{}};
  static std::array methods = {PyMethodDef{"__reduce__", reduce_to_name, METH_NOARGS, nullptr},
                               PyMethodDef{}};
  std::array slots = {PyType_Slot{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                      PyType_Slot{Py_tp_descr_get, reinterpret_cast<void*>(bind_to_instance)},
                      PyType_Slot{Py_tp_members, members.data()},
                      PyType_Slot{Py_tp_getset, properties.data()},
                      PyType_Slot{Py_tp_methods, methods.data()},
                      PyType_Slot{}};
  PyType_Spec spec{"variate._core.Shortcut", sizeof(ShortcutObject), 0,
                   Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR |
                       Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  nb::object type = nb::steal(PyType_FromSpec(&spec));
  if (!type.is_valid()) {
    throw nb::python_error();
  }
  return type;
}

nb::handle shortcut_type() {
  static const nb::handle type = make_type().release();
  return type;
}

nb::object make_shortcut(nb::object function, std::size_t family, const nb::list& slots) {
  auto* object = reinterpret_cast<ShortcutObject*>(
      PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(shortcut_type().ptr()), 0));
  if (object == nullptr) {
    throw nb::python_error();
  }
  object->call = call_shortcut;
  object->shortcut = new Shortcut(std::move(function), family_at(family), slots);
  return nb::borrow(&object->head);
}

}  // namespace

void define_shortcut(nb::module_& module) {
  module.def("shortcut", make_shortcut);
  module.def("show_shortcuts_as", [](nb::handle call, nb::handle get) {
    show_method(shortcut_type(), "__call__", call);
    show_method(shortcut_type(), "__get__", get);
  });
}

}  // namespace variate::python
