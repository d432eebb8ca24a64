#include "tests/support/alone.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

namespace variate::test {
namespace {

/// It holds a pipe, through which the fresh process says that its filter has found the case.
constexpr const char* marker = "VARIATE_TEST_ALONE";

std::string filter_for_this_case() {
  std::string filter = "--test-case=";
  for (const char c : std::string_view(doctest::getContextOptions()->currentTest->m_name)) {
    filter += c == ',' ? '?' : c;
  }
  return filter;
}

}  // namespace

bool is_alone(const std::map<std::string, std::string>& environment) {
  if (const char* pipe_end = std::getenv(marker)) {
    return write(std::stoi(pipe_end), "!", 1) == 1;
  }
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const std::string filter = filter_for_this_case();
  const int status = in_child([&] {
    setenv(marker, std::to_string(ends[1]).c_str(), 1);
    for (const auto& [name, value] : environment) {
      setenv(name.c_str(), value.c_str(), 1);
    }
    return execl("/proc/self/exe", "alone", filter.c_str(), "--no-skip", "--minimal", nullptr) == 0;
  });
  close(ends[1]);
  char sign = 0;
  CHECK(read(ends[0], &sign, 1) == 1);
  CHECK(status == 0);
  close(ends[0]);
  return false;
}

int in_child(const std::function<bool()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(600);
    try {
      _exit(body() ? 0 : 1);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "the child threw: %s\n", error.what());
    } catch (...) {
      std::fputs("the child failed a check\n", stderr);
    }
    _exit(2);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status;
}

}  // namespace variate::test
