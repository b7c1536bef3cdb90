#include "genome/workspace.hpp"

#include <utility>

#include <fmt/core.h>

namespace locusfit {

std::vector<Workspace::Part> Workspace::unpack(
    const std::string& name, const std::function<std::string(ScratchFile&)>& fill) const {
  const auto open_part = [&](int owner) {
    if (ranks == 1) return ScratchFile::unnamed(folder, ScratchFile::small_bytes);
    return std::make_unique<ScratchFile>(folder / fmt::format("{}-{}", name, owner));
  };
  std::vector<Part> parts(ranks);
  std::vector<std::string> descriptions = gather([&] {
    parts[rank].file = open_part(rank);
    std::string description = fill(*parts[rank].file);
    if (ranks > 1) parts[rank].file->flush();
    return description;
  });
  for (int owner = 0; owner < ranks; ++owner) {
    if (owner != rank) parts[owner].file = open_part(owner);
    parts[owner].description = std::move(descriptions[owner]);
  }
  return parts;
}

}  // namespace locusfit
