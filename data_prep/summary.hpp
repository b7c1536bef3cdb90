#pragma once

#include <iosfwd>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "data_prep/audit.hpp"

namespace locusfit {

/// Lines for a person: what the windows are, a table of the splits, and the notes.
std::string describe(const Manifest& manifest);
std::string describe(const Leakage& leakage);

nlohmann::ordered_json summary_json(const Manifest& manifest);
nlohmann::ordered_json summary_json(const Leakage& leakage);

/// Every window, unshifted, under ">name label=1 split=train". Several labels read "label=1,0".
void write_fasta(const Dataset& data, std::ostream& out);

}  // namespace locusfit
