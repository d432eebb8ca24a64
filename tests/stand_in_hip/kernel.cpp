#include "tests/stand_in_hip/kernel.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>

#include <dlfcn.h>
#include <ucontext.h>
#include <unistd.h>

namespace variate::test::stand_in {
namespace {

constexpr unsigned most_workgroups_run = 1 << 20;
constexpr std::size_t stack_bytes = 256 << 10;

/// Each invocation of a workgroup has a stack of its own, and runs from one barrier to the next.
class Fibers {
 public:
  static Fibers& instance() {
    static Fibers fibers;
    return fibers;
  }

  static void barrier() {
    Fibers& self = instance();
    swapcontext(&self.contexts_[self.invocation_->lane], &self.scheduler_);
  }

  void run(Invocation& invocation, unsigned size, const std::function<void()>& body) {
    invocation_ = &invocation;
    body_ = &body;
    finished_ = 0;
    contexts_.resize(size);
    for (unsigned lane = 0; lane < size; ++lane) {
      prepare(lane);
    }
    while (finished_ == 0) {
      // Backwards, which is not the interpreter's order.
      for (unsigned left = size; left > 0; --left) {
        resume(left - 1);
      }
    }
    require(finished_ == size, "all invocations reach each barrier");
  }

 private:
  using Stack = std::array<char, stack_bytes>;

  void prepare(unsigned lane) {
    if (lane == stacks_.size()) {
      stacks_.push_back(std::make_unique_for_overwrite<Stack>());
    }
    ucontext_t& context = contexts_[lane];
    getcontext(&context);
    context.uc_stack = {.ss_sp = stacks_[lane].get(), .ss_size = stack_bytes};
    context.uc_link = &scheduler_;
    makecontext(&context, start, 0);
  }

  void resume(unsigned lane) {
    invocation_->lane = lane;
    swapcontext(&scheduler_, &contexts_[lane]);
  }

  static void start() {
    (*instance().body_)();
    ++instance().finished_;
  }

  ucontext_t scheduler_{};
  std::vector<ucontext_t> contexts_;
  std::vector<std::unique_ptr<Stack>> stacks_;
  Invocation* invocation_ = nullptr;
  const std::function<void()>* body_ = nullptr;
  unsigned finished_ = 0;
};

}  // namespace

void require(bool holds, const char* rule) {
  if (!holds) {
    std::fprintf(stderr, "the stand-in for HIP requires that %s\n", rule);
    std::abort();
  }
}

Kernel::Kernel(const void* image) {
  std::memcpy(&header_, image, sizeof header_);
  const TemporaryFile file(
      {static_cast<const char*>(image) + sizeof header_, header_.library_bytes});
  library_ = dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL);
  require(library_ != nullptr, "an image comes from its own compiler");
}

Kernel::~Kernel() {
  dlclose(library_);
}

bool Kernel::find(const std::string& name) {
  sizes_ = reinterpret_cast<decltype(sizes_)>(dlsym(library_, (name + "_sizes").c_str()));
  run_ = reinterpret_cast<decltype(run_)>(dlsym(library_, (name + "_run").c_str()));
  return run_ != nullptr;
}

std::vector<int> Kernel::parameter_sizes() const {
  std::vector<int> sizes;
  for (const int* size = sizes_(); *size != 0; ++size) {
    sizes.push_back(*size);
  }
  return sizes;
}

void Kernel::run(unsigned workgroups, unsigned size,
                 const std::vector<std::uint64_t>& arguments) const {
  Invocation invocation{.barrier = Fibers::barrier};
  const std::function<void()> body = [&] { run_(&invocation, arguments.data()); };
  const unsigned step = workgroups > most_workgroups_run ? workgroups - 1 : 1;
  for (std::uint64_t workgroup = 0; workgroup < workgroups; workgroup += step) {
    invocation.workgroup = workgroup;
    if (header_.has_barrier) {
      Fibers::instance().run(invocation, size, body);
      continue;
    }
    for (invocation.lane = 0; invocation.lane < size; ++invocation.lane) {
      run_(&invocation, arguments.data());
    }
  }
}

TemporaryFile::TemporaryFile(std::string_view bytes)
    : path_(std::filesystem::temp_directory_path() / "variate-stand-in-XXXXXX") {
  const int file = mkstemp(path_.data());
  require(file >= 0, "it can make temporary files");
  close(file);
  std::ofstream(path_, std::ios::binary) << bytes;
}

TemporaryFile::~TemporaryFile() {
  unlink(path_.c_str());
}

}  // namespace variate::test::stand_in
