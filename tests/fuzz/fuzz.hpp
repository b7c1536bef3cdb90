#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/files.hpp"

// Feeds readers with files that are changed at random. A reader may accept such a file or throw an
// Error, and nothing else. docs/limits.md says how to make a long run under the sanitizers.
// After a crash, the file that caused it is still in its TMPDIR/locusfit-test-* folder.
namespace locusfit {

enum class Damage {
  Typing,   // Words and lines are added, dropped, doubled and swapped, and bytes changed.
  Storage,  // Bytes are changed or zeroed where they lie, or the file is cut short.
};

/// Writes changed copies of the `samples` to `path`, and calls `read` after each. It must accept
/// the samples themselves. A slow reader gets one round in `slowness`.
void fuzz(const fs::path& path, const std::vector<std::string>& samples, Damage damage,
          const std::function<void()>& read, int slowness = 1);

/// The same for a file that exists, which is restored in the end.
void fuzz(const fs::path& path, Damage damage, const std::function<void()>& read, int slowness = 1);

}  // namespace locusfit
