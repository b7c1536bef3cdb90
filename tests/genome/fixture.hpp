#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>

#include "core/error.hpp"
#include "genome/chromosomes.hpp"
#include "genome/intervals.hpp"
#include "support/scratch.hpp"

namespace locusfit {

inline void PrintTo(const Interval& interval, std::ostream* out) {
  *out << interval.chromosome << ':' << interval.start << '-' << interval.end << '='
       << interval.value;
}

class WithFiles : public testing::Test {
 protected:
  fs::path file(const std::string& name, const std::string& content) {
    write_file(scratch / name, content);
    return scratch / name;
  }

  Scratch scratch;
};

inline auto refuses(const std::string& part_of_message) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(part_of_message));
}

}  // namespace locusfit
