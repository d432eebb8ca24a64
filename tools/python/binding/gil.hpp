#pragma once

#include <exception>

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

namespace variate::python {

/// Runs `work`, which may wait for the GIL. Before Python 3.14, a daemon thread that does so during
/// exit is killed by unwinding, which aborts in C++ frames. This makes it sleep for ever instead,
/// as Python 3.14 does.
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

/// Calls a function written in Python, which may release the GIL and wait for it again.
template <class... Arguments>
nanobind::object call_python(nanobind::handle function, const Arguments&... arguments) {
  return sleeping_at_exit([&] { return function(arguments...); });
}

/// Releases the GIL for its lifetime.
class GilRelease {
 public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    sleeping_at_exit([this] { PyEval_RestoreThread(state_); });
  }

  /// Retakes the GIL to run Python's signal handlers. Returns what one raised, or null.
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
