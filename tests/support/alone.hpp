#pragma once

#include <functional>
#include <map>
#include <string>

#include <sys/types.h>

namespace variate::test {

/// For a test case that needs a fresh process. Runs the case again in one, with these variables
/// added, checks that it passes there, and returns false. In that process it returns true.
bool is_alone(const std::map<std::string, std::string>& environment = {});

/// Forks a child, which exits with 0 if `body` returns true. A child that hangs is ended.
pid_t start_child(const std::function<bool()>& body);

/// The status that `waitpid` gives.
int wait_for(pid_t child);

/// Starts a child and waits for it.
int in_child(const std::function<bool()>& body);

}  // namespace variate::test
