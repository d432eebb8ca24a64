#pragma once

#include <functional>
#include <map>
#include <string>

namespace variate::test {

/// For a test case that needs a fresh process. Runs the case again in one, with these variables
/// added, checks that it passes there, and returns false. In that process it returns true.
bool is_alone(const std::map<std::string, std::string>& environment = {});

/// The status that `waitpid` gives for a forked child, which is 0 if `body` returns true. A child
/// that hangs is ended.
int in_child(const std::function<bool()>& body);

}  // namespace variate::test
