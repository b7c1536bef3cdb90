#pragma once

#include <string>
#include <vector>

#include "comm/world.hpp"

namespace locusfit {

/// Something that the machines have. Where the ranks differ, the value says which has what.
struct Fact {
  std::string name;
  std::string value;
};

struct Check {
  std::string name;
  std::string result;  // "ok", "failed" or "skipped"
  std::string reason;  // Unless it is ok.
};

/// Both are collective, and give every rank the same answer.
std::vector<Fact> find_facts(const World& world);
/// Every rank holds each engine to the reference, and then all sum a gradient.
std::vector<Check> run_checks(const World& world);

}  // namespace locusfit
