#include "tools/python/binding/streams.hpp"

#include <unistd.h>

#include "tools/python/binding/arguments.hpp"

namespace variate::python {

void Streams::restart(Key next) {
  first_stream_ = next.stream;
  next_ = next;
  shared_ = nullptr;
}

void Streams::share(const nb::object& words) {
  shared_owner_ = words;
  shared_ = static_cast<u64*>(PyMemoryView_GET_BUFFER(words.ptr())->buf);
}

void Streams::claim(u64 stream) const {
  if (shared_ == nullptr) {
    return;
  }
  const u64 place = stream - first_stream_;
  const auto process = static_cast<u64>(getpid());
  if (place < shared_[0] && process != shared_[1]) {
    throw Error(
        "another process of a fork has drawn from this generator, and this call would repeat its "
        "values; give each worker a generator of its own from spawn(), or a copy.copy() if they "
        "are meant to repeat");
  }
  shared_[0] = place + 1;
  shared_[1] = process;
}

void define_streams(nb::module_& module) {
  nb::class_<Streams>(module, "Streams", nb::is_weak_referenceable())
      .def("__init__",
           [](Streams* self, u64 seed, u64 stream, const nb::tuple& options) {
             new (self) Streams({seed, stream}, to_options(options));
           })
      .def_prop_ro("seed", [](const Streams& self) { return self.next().seed; })
      .def_prop_ro("stream", [](const Streams& self) { return self.next().stream; })
      .def("take", [](Streams& self) { return self.take().stream; })
      .def("give_back", &Streams::give_back)
      .def("restart", [](Streams& self, u64 seed, u64 stream) { self.restart({seed, stream}); })
      .def("share", &Streams::share)
      .def("claim", &Streams::claim);
}

}  // namespace variate::python
