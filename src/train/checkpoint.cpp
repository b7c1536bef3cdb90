#include "train/checkpoint.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.hpp"

namespace locusfit {
namespace {

constexpr const char* repair = "restore it from a copy, or delete it to train from the start";

/// An EpochRecord is stored as one row of its fields, in their order.
using EpochRow = std::array<double, 11>;

constexpr std::array<std::pair<const char*, std::vector<float> ModelState::*>, 4> state_arrays = {
    {{"parameters", &ModelState::parameters},
     {"adam_mean", &ModelState::mean},
     {"adam_variance", &ModelState::variance},
     {"average", &ModelState::average}}};

}  // namespace

void write_checkpoint(const fs::path& path, const Progress& progress, const ModelState& state,
                      const SavedModel& best) {
  Hdf5Writer file(path);
  write_model(file, best);
  for (const auto& [name, values] : state_arrays) file.write(name, state.*values);
  std::vector<double> rows;
  for (const EpochRecord& epoch : progress.epochs) {
    const auto row = std::bit_cast<EpochRow>(epoch);
    rows.insert(rows.end(), row.begin(), row.end());
  }
  file.write("epochs", rows, EpochRow().size());
  file.write("epoch_sums", std::array{progress.loss_sum, progress.seconds});
  file.set_attribute("best_epoch", progress.best_epoch);
  file.set_attribute("step", static_cast<std::int64_t>(progress.step));
  file.set_attribute("adam_steps", state.steps);
  file.publish();
}

Checkpoint read_checkpoint(const fs::path& path) {
  Checkpoint checkpoint{.best = read_model(path)};
  const Hdf5Reader file(path, repair);
  for (const auto& [name, values] : state_arrays) checkpoint.state.*values = file.read<float>(name);
  checkpoint.state.steps = file.integer_attribute("adam_steps");

  Progress& progress = checkpoint.progress;
  const auto rows = file.read<double>("epochs");
  EpochRow row{};
  for (std::size_t at = 0; at + row.size() <= rows.size(); at += row.size()) {
    std::copy_n(&rows[at], row.size(), row.begin());
    progress.epochs.push_back(std::bit_cast<EpochRecord>(row));
  }
  progress.best_epoch = static_cast<int>(file.integer_attribute("best_epoch"));
  progress.step = file.integer_attribute("step");
  const auto sums = file.read<double>("epoch_sums");
  if (sums.size() != 2 || progress.best_epoch > progress.finished_epochs() ||
      progress.best_epoch < std::min(progress.finished_epochs(), 1)) {
    throw InputError(path, "holds parts that do not fit", repair);
  }
  progress.loss_sum = sums[0];
  progress.seconds = sums[1];
  return checkpoint;
}

}  // namespace locusfit
