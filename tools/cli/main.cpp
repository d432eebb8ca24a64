#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "tools/cli/command_line.hpp"
#include "tools/cli/output/output_file.hpp"
#include "variate/ir/support/error.hpp"

namespace {

int fail(const std::exception& error, int status) {
  std::fprintf(stderr, "variate: %s\n", error.what());
  return status;
}

/// Without a desktop, Mesa's layer that orders GPUs prints errors as wgpu starts. The library
/// cannot prevent that, since only a program knows when it is safe to change the environment.
void quieten_mesa() {
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr &&
      std::getenv("MESA_VK_DEVICE_SELECT") == nullptr) {
    setenv("NODEVICE_SELECT", "1", 0);
  }
}

}  // namespace

int main(int argc, char** argv) {
  quieten_mesa();
  // With these ignored, write() returns an error instead, and destructors can clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const variate::cli::Call call = variate::cli::parse_command_line(argc, argv);
    if (call.run != nullptr) {
      call.run(call.arguments);
    } else {
      variate::cli::print(call.text);
    }
    return 0;
  } catch (const variate::cli::ClosedPipe&) {
    return 0;
  } catch (const variate::InputError& error) {
    return fail(error, 2);
  } catch (const std::bad_alloc&) {
    return fail(variate::Error("out of host memory; work in smaller pieces"), 1);
  } catch (const std::exception& error) {
    return fail(error, 1);
  }
}
