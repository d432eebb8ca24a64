#include <map>
#include <optional>

#include "tests/runtime/cache/fixture.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

/// Unsets the variables that the cache reads, and puts them back afterwards.
class CleanEnvironment : public CacheFixture {
 public:
  CleanEnvironment() {
    for (const char* name : {"VARIATE_CACHE_DIR", "VARIATE_CACHE_MAX_MB", "VARIATE_NO_COMPILE",
                             "VARIATE_LOG", "VARIATE_DUMP", "XDG_CACHE_HOME", "HOME"}) {
      const char* value = std::getenv(name);
      saved_[name] = value == nullptr ? std::nullopt : std::optional<std::string>(value);
      unsetenv(name);
    }
  }
  ~CleanEnvironment() {
    for (const auto& [name, value] : saved_) {
      if (value) {
        setenv(name.c_str(), value->c_str(), 1);
      } else {
        unsetenv(name.c_str());
      }
    }
  }

  static CacheSettings with(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1);
    return CacheSettings::from_environment();
  }

 private:
  std::map<std::string, std::optional<std::string>> saved_;
};

TEST_CASE_FIXTURE(CleanEnvironment, "cache: each variable that names the folder beats the last") {
  CHECK(CacheSettings::from_environment().folder.empty());
  CHECK(with("HOME", root / "missing").folder.empty());
  CHECK(with("HOME", root).folder == root / ".cache/variate");
  CHECK(with("XDG_CACHE_HOME", "relative").folder == root / ".cache/variate");
  CHECK(with("XDG_CACHE_HOME", root / "xdg").folder == root / "xdg/variate");
  CHECK(with("VARIATE_CACHE_DIR", "mine").folder == std::filesystem::current_path() / "mine");
}

TEST_CASE_FIXTURE(CleanEnvironment,
                  "cache: switches and the size limit come from the environment") {
  CHECK(with("VARIATE_NO_COMPILE", "0").may_compile);
  CHECK_FALSE(with("VARIATE_NO_COMPILE", "1").may_compile);
  CHECK(with("VARIATE_LOG", "1").log);
  CHECK(with("VARIATE_DUMP", root).dump_folder == root);
  CHECK(with("VARIATE_CACHE_MAX_MB", "5000").max_disk_bytes == 5'242'880'000);
  for (const char* bad : {"-1", "1.5", "10MB", "99999999999999999999"}) {
    CHECK_THROWS_WITH_AS(with("VARIATE_CACHE_MAX_MB", bad),
                         doctest::Contains("VARIATE_CACHE_MAX_MB"), InputError);
  }
}

}  // namespace
}  // namespace variate::runtime
