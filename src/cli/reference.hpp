#pragma once

#include <string>

namespace locusfit {

/// docs/reference.md: every command's options and every config key.
std::string reference_page();

}  // namespace locusfit
