#include <algorithm>
#include <array>
#include <csignal>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/tools/program.hpp"

namespace variate::test {
namespace {

namespace fs = std::filesystem;

const std::string sample = "sample bits --seed 1 --device reference ";

void check_only_old_file(const Sandbox& box) {
  CHECK(box.files() == Words{"old.txt"});
  CHECK(box.read("old.txt") == "old");
}

TEST_CASE("a write that fails leaves the old file whole, and no other") {
  Sandbox box;
  box.write("old.txt", "old");
  box.file_size_limit = 200;
  for (const std::string& line :
       {sample + "-n 1000 -o old.txt", sample + "-n 1000 -o new.npy", sample + "-n 1e18 -o new.npy",
        std::string("emit bits --target ir -o old.txt")}) {
    const Result result = box.variate(line);
    INFO(line, " gave ", result.err);
    CHECK(result.status == 1);
    CHECK(result.err.starts_with("variate: cannot write"));
    check_only_old_file(box);
  }
}

TEST_CASE("a signal leaves the old file whole, and no other") {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    Sandbox box;
    box.write("old.txt", "old");
    const pid_t child = box.start(Sandbox::command(sample + "-n 1e8 -o old.txt"));
    for (int wait = 0; wait < 60'000 && box.files().size() < 2; ++wait) {
      usleep(1000);
    }
    CHECK(box.files().size() == 2);
    kill(child, number);
    CHECK(box.finish(child).status == 128 + number);
    check_only_old_file(box);
  }
}

TEST_CASE("a full disk is an error of every command that writes, and leaves nothing behind") {
  Sandbox box;
  box.write("old.txt", "old");
  CHECK(box.variate(sample + "-o /dev/full").err ==
        "variate: cannot write '/dev/full': No space left on device\n");
  box.file_size_limit = 1000;
  // AMD's compiler works through temporary files, and ends the process if it cannot write them.
  box.environment["VARIATE_HIPRTC"] = "/missing/libhiprtc.so";
  for (const std::string command :
       {"explore bits --dtype u8 -n 4", "bundle bits --arch x86-64", "emit bits --target ir"}) {
    const Result result = box.variate(command + " -o old.txt");
    CHECK(result.status == 1);
    CHECK(result.err.c_str() == doctest::Contains("cannot write 'old.txt'"));
    check_only_old_file(box);
  }
  CHECK(box.variate("export bits --target wgsl -o new/deeper/").status == 1);
  check_only_old_file(box);
}

TEST_CASE("an export that fails or is interrupted at its last file replaces none") {
  Sandbox box;
  const std::string command = "export bits --target cuda -o .";
  std::string listing = box.output(command);
  std::ranges::replace(listing, '\n', ' ');
  const Words paths = words_of(listing);
  REQUIRE(paths.size() > 1);
  box.write(paths.front(), "old");
  fs::remove(box.path(paths.back()));

  fs::create_symlink("/dev/full", box.path(paths.back()));
  CHECK(box.variate(command).status == 1);
  CHECK(box.files().size() == paths.size());
  fs::remove(box.path(paths.back()));

  // Nobody reads this, so the program waits there with the other files written.
  REQUIRE(mkfifo(box.path(paths.back()).c_str(), 0600) == 0);
  const pid_t child = box.start(Sandbox::command(command));
  for (int wait = 0; wait < 60'000 && box.files().size() < 2 * paths.size() - 1; ++wait) {
    usleep(1000);
  }
  kill(child, SIGINT);
  CHECK(box.finish(child).status == 128 + SIGINT);
  CHECK(box.files().size() == paths.size());
  CHECK(box.read(paths.front()) == "old");
}

TEST_CASE("with no home, a run gives the right values and warns once") {
  Sandbox box;
  box.environment = {{"HOME", "/nonexistent"}, {"XDG_CACHE_HOME", ""}, {"VARIATE_CACHE_DIR", ""}};
  const Result result = box.variate("sample bits --seed 1 --device cpu -n 9");
  CHECK(result.out == box.output(sample + "-n 9"));
  CHECK(result.err.starts_with("variate: warning: there is no home folder"));
  CHECK(std::ranges::count(result.err, '\n') == 1);
}

TEST_CASE("a replaced file keeps its permissions, and a link stays a link") {
  Sandbox box;
  fs::create_directory(box.path("data"));
  box.write("data/old.txt", "old");
  const fs::perms mode = fs::perms::owner_all | fs::perms::group_write;
  fs::permissions(box.path("data/old.txt"), mode);
  fs::create_symlink("old.txt", box.path("data/link.txt"));
  fs::create_symlink("data/new.txt", box.path("dangling.txt"));

  box.output(sample + "-o data/link.txt");
  box.output(sample + "-o dangling.txt");
  CHECK(box.read("data/old.txt") == box.output(sample));
  CHECK(box.read("data/new.txt") == box.output(sample));
  CHECK(fs::status(box.path("data/old.txt")).permissions() == mode);
  CHECK(fs::is_symlink(box.path("data/link.txt")));
  CHECK(fs::is_symlink(box.path("dangling.txt")));
}

TEST_CASE("a FIFO is written in place") {
  Sandbox box;
  REQUIRE(mkfifo(box.path("pipe").c_str(), 0600) == 0);
  const int reader = open(box.path("pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  box.output(sample + "-n 10 -o pipe");
  std::string bytes(40, '\0');
  CHECK(read(reader, bytes.data(), bytes.size()) == 40);
  close(reader);
  CHECK(bytes == box.output(sample + "-n 10 -o -"));
  CHECK(fs::is_fifo(box.path("pipe")));
}

TEST_CASE("a descriptor is written as standard output is") {
  Sandbox box;
  const auto shell = [&](const std::string& line) {
    return box.run({"/bin/sh", "-c", "\"$0\" " + line, Sandbox::command("").front()});
  };
  const std::string bytes = box.output(sample + "-o -");
  for (const char* ending : {"/dev/fd/3 3>>log", "/proc/self/fd/3 3>>log", "/dev/stderr 2>>log",
                             "/dev/stdout >>log", "log >>log"}) {
    box.write("log", "old");
    CHECK(shell(sample + "-o " + ending).status == 0);
    CHECK_MESSAGE(box.read("log") == "old" + bytes, std::string(ending));
  }
  box.write("log", "old");
  for (const char* ending : {"/dev/stdin <log", "/dev/fd/9 9>&-"}) {
    const Result result = shell(std::string("emit bits --target ir -o ") + ending);
    CHECK(result.status == 2);
    CHECK(result.err.c_str() == doctest::Contains("not open for writing"));
  }
  CHECK(box.read("log") == "old");
}

TEST_CASE("a closed pipe is a quiet exit") {
  Sandbox box;
  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0);
  close(ends[0]);
  box.out_descriptor = ends[1];
  for (const std::string& line : {sample + "-n 1e15", sample + "-n 1e15 -o -", std::string("list"),
                                  std::string("bundle bits --arch x86-64 -o -"),
                                  std::string("export bits --target cuda -o files")}) {
    const Result result = box.variate(line);
    CHECK(result.status == 0);
    CHECK(result.err.empty());
  }
  close(ends[1]);
}

}  // namespace
}  // namespace variate::test
