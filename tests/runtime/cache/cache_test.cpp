#include <atomic>
#include <latch>
#include <thread>

#include "tests/runtime/cache/fixture.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

namespace fs = std::filesystem;

TEST_CASE_FIXTURE(CacheFixture,
                  "cache: a binary is compiled once, then found in memory or on disk") {
  TieredCache first(settings);
  CHECK(gives_right_binary(first, "a"));
  CHECK(gives_right_binary(first, "a"));
  CHECK(first.counters().compiles == 1);
  CHECK(first.counters().memory_hits == 1);

  TieredCache second(settings);
  CHECK(gives_right_binary(second, "a"));
  CHECK(second.counters().compiles == 0);
  CHECK(second.counters().disk_hits == 1);
  CHECK(reports.empty());
  CHECK(fs::status(settings.folder).permissions() == fs::perms::owner_all);
}

TEST_CASE_FIXTURE(CacheFixture, "cache: every field but the name is part of the key") {
  std::vector<CompileRequest> requests(8, request("a"));
  requests[1].source = "b";
  requests[2].compiler = "cc 2";
  requests[3].architecture = "chip+avx";
  requests[4].options = {"-a", "-b"};
  requests[5].options = {"-a-b"};
  requests[6].options = {""};
  requests[7] = {.source = "ac", .compiler = "c 1", .architecture = "chip"};

  TieredCache cache(settings);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    CHECK(*cache.get(requests[i], [&] { return std::to_string(i); }) == std::to_string(i));
  }
  requests[0].name = "another";
  CHECK(*cache.get(requests[0], [] { return "compiled again"; }) == "0");
}

TEST_CASE_FIXTURE(CacheFixture, "cache: threads that want one binary share its compile") {
  constexpr int thread_count = 8;
  TieredCache cache(settings);
  std::latch all_started(thread_count);
  std::atomic<int> right = 0;
  const auto compile = [&] {
    all_started.wait();
    return "binary";
  };
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      all_started.count_down();
      right += *cache.get(request("a"), compile) == "binary" ? 1 : 0;
    });
  }
  threads.clear();
  CHECK(right == thread_count);
  CHECK(cache.counters().compiles == 1);
}

TEST_CASE_FIXTURE(CacheFixture, "cache: a failed compile passes its error on and is tried again") {
  TieredCache cache(settings);
  const auto fail = []() -> std::string { throw Error("syntax"); };
  CHECK_THROWS_WITH(cache.get(request("a"), fail), "syntax");
  CHECK(gives_right_binary(cache, "a"));
}

TEST_CASE_FIXTURE(CacheFixture, "cache: memory drops the least recently used") {
  settings.max_memory_bytes = 25'000;
  TieredCache cache(settings);
  for (const char* source : {"a", "b", "a", "c", "a"}) {
    CHECK(gives_right_binary(cache, source));
  }
  CHECK(cache.counters().memory_hits == 2);
  CHECK(gives_right_binary(cache, "b"));
  CHECK(cache.counters().disk_hits == 1);
}

TEST_CASE_FIXTURE(CacheFixture, "cache: the disk drops the least recently used") {
  settings.max_disk_bytes = 35'000;
  for (const char* source : {"a", "b", "c", "a", "d"}) {
    fresh_run_compiles(source);
  }
  CHECK(TieredCache(settings).stats().entries == 3);
  CHECK_FALSE(fresh_run_compiles("a"));
  CHECK_FALSE(fresh_run_compiles("c"));
  CHECK_FALSE(fresh_run_compiles("d"));
  CHECK(fresh_run_compiles("b"));
}

TEST_CASE_FIXTURE(CacheFixture, "cache: one process never takes the disk past its limit") {
  settings.max_disk_bytes = 400'000;
  TieredCache cache(settings);
  for (int i = 0; i < 100; ++i) {
    CHECK(gives_right_binary(cache, std::to_string(i)));
    CHECK(cache.stats().bytes <= settings.max_disk_bytes);
  }
  CHECK(cache.stats().entries >= 37);
}

TEST_CASE_FIXTURE(CacheFixture, "cache: a limit of zero leaves the disk alone") {
  settings.max_disk_bytes = 0;
  CHECK(fresh_run_compiles("a"));
  CHECK_FALSE(fs::exists(settings.folder));
  CHECK(reports.empty());
}

TEST_CASE_FIXTURE(CacheFixture, "cache: clearing and eviction spare files that are not entries") {
  settings.max_disk_bytes = 15'000;
  fresh_run_compiles("a");
  const std::vector<std::string> others = {"notes.variate", std::string(32, 'a'),
                                           std::string(32, 'a') + ".old.variate"};
  for (const std::string& name : others) {
    write(settings.folder + "/" + name, "mine");
  }
  fresh_run_compiles("b");
  const CacheStats removed = TieredCache(settings).clear();
  CHECK(removed.entries == 1);
  CHECK(removed.bytes > binary_of("b").size());
  CHECK(files_in(settings.folder).size() == others.size());
  CHECK(fresh_run_compiles("b"));
}

TEST_CASE_FIXTURE(CacheFixture, "cache: with compiling forbidden, only a miss is an error") {
  fresh_run_compiles("a");
  settings.may_compile = false;
  TieredCache cache(settings);
  CHECK(gives_right_binary(cache, "a"));
  CHECK_THROWS_WITH_AS(gives_right_binary(cache, "b"), doctest::Contains("VARIATE_NO_COMPILE"),
                       Error);
}

TEST_CASE_FIXTURE(CacheFixture, "cache: the log tells compiles from hits") {
  settings.log = true;
  fresh_run_compiles("a");
  TieredCache cache(settings);
  gives_right_binary(cache, "a");
  gives_right_binary(cache, "a");
  REQUIRE(reports.size() == 3);
  CHECK(reports[0].c_str() == doctest::Contains("compiled by cc 1 in "));
  CHECK(reports[1].c_str() == doctest::Contains("loaded from disk in "));
  CHECK(reports[2].c_str() == doctest::Contains("found in memory"));
}

TEST_CASE_FIXTURE(CacheFixture, "cache: a source is dumped inside the folder whatever its name") {
  settings.dump_folder = root / "dump";
  CompileRequest odd = request("the source");
  odd.name = "../\"x\"\n";
  odd.extension = "cu";
  TieredCache(settings).get(odd, [] { return "binary"; });
  const std::vector<fs::path> files = files_in(settings.dump_folder);
  REQUIRE(files.size() == 1);
  CHECK(files[0].filename().string().starts_with("____x__-"));
  CHECK(files[0].extension() == ".cu");
  CHECK(read(files[0]) == "the source");
}

}  // namespace
}  // namespace variate::runtime
