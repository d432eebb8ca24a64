#include <csignal>
#include <cstdio>

#include "tools/cli/command_line.hpp"
#include "tools/cli/output_file.hpp"
#include "variate/ir/error.hpp"

namespace {

int fail(const std::exception& error, int status) {
  std::fprintf(stderr, "variate: %s\n", error.what());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  // Ignored, these become errors of write(), and destructors get to tidy up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    variate::cli::run_command_line(argc, argv);
    return 0;
  } catch (const variate::cli::ClosedPipe&) {
    return 0;
  } catch (const variate::InputError& error) {
    return fail(error, 2);
  } catch (const std::exception& error) {
    return fail(error, 1);
  }
}
