#pragma once

#include <exception>

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

namespace variate::python {

/// Runs `work`, which may wait for the GIL. Before Python 3.14, a daemon thread that does so at
/// exit is ended by unwinding, which aborts in C++ frames. It sleeps for ever instead, as from 3.14
/// on.
template <class Work>
auto sleeping_at_exit(const Work& work) {
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    while (true) {
      pause();
    }
  }
}

/// For a function written in Python, which lets go of the GIL now and then.
template <class... Arguments>
nanobind::object call_python(nanobind::handle function, const Arguments&... arguments) {
  return sleeping_at_exit([&] { return function(arguments...); });
}

/// Other threads run Python while it lives.
class GilRelease {
 public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    sleeping_at_exit([this] { PyEval_RestoreThread(state_); });
  }

  /// Takes the GIL for that long. Returns what a handler raised, or null.
  std::exception_ptr run_signal_handlers() const {
    sleeping_at_exit([this] { PyEval_RestoreThread(state_); });
    std::exception_ptr raised;
    if (PyErr_CheckSignals() != 0) {
      raised = std::make_exception_ptr(nanobind::python_error());
    }
    PyEval_SaveThread();
    return raised;
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace variate::python
