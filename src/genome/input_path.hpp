#pragma once

#include <string>
#include <string_view>

#include "core/files.hpp"

namespace locusfit {

/// Refuses a path that is not a readable file on this machine, without opening it.
void require_local(const fs::path& path);

/// Opens a local file for reading and returns its descriptor, which the caller closes.
int open_local(const fs::path& path);

/// Whether the name ends in ".gz" or ".bgz".
bool has_gzip_extension(const fs::path& path);
/// In lower case, without ".gz" or ".bgz": ".bedgraph" for "a.bedGraph.gz".
std::string format_extension(const fs::path& path);
/// The file's name without those extensions: "H2A.Z" for "tracks/H2A.Z.bedGraph.gz".
std::string format_stem(const fs::path& path);

/// If a file that starts with `head` is of a binary format that people mistake for one of ours,
/// refuses it with that format's name and the command that converts it.
void refuse_foreign_format(const fs::path& path, std::string_view head);

[[noreturn]] void throw_damaged(const fs::path& path);

}  // namespace locusfit
