#include "sweep/queue.hpp"

#include "core/error.hpp"

namespace locusfit {

const Board& TrialQueue::refresh() {
  while (const auto entry = journal_.read()) {
    try {
      board_.apply(*entry, journal_.size());
    } catch (const std::exception& error) {
      throw InputError(folder_.journal(),
                       fmt::format("entry {} is damaged ({})", journal_.size(), error.what()),
                       "empty that file, and what it recorded is done again");
    }
  }
  return board_;
}

bool TrialQueue::record(const std::function<std::optional<Json>()>& decide) {
  while (true) {
    refresh();
    const std::optional<Json> entry = decide();
    if (!entry) return false;
    // Any other entry can be lost to a power cut: the trial's checkpoint gives its result again.
    if (journal_.append(*entry, /*durable=*/entry->at("event") == "grid")) break;
  }
  refresh();
  return true;
}

void TrialQueue::submit(const Grid& grid) {
  record([&] { return board_.entry_for(grid); });
}

void TrialQueue::retry_failed() {
  std::set<std::string> tasks = refresh().failed();
  for (const Trial& trial : board_.trials()) {
    if (!trial.obstacle.empty()) tasks.erase(trial.id);
  }
  for (const std::string& task : tasks) {
    record([&]() -> std::optional<Json> {
      if (board_[task].phase != Phase::Failed) return std::nullopt;
      return Json{{"event", "cleared"}, {"task", task}};
    });
  }
}

std::optional<Assignment> TrialQueue::claim(const std::string& worker, bool idle) {
  free_expired(worker);
  std::optional<Assignment> next;
  record([&]() -> std::optional<Json> {
    const std::pair situation(journal_.size(), idle);
    next = situation == last_miss_ ? std::nullopt : next_task(board_, idle);
    if (!next) {
      last_miss_ = situation;
      return std::nullopt;
    }
    next->claim = journal_.size() + 1;
    next->is_suspect = board_.is_suspect(next->task);
    return Json{{"event", "claimed"}, {"task", next->task}, {"worker", worker}};
  });
  return next;
}

bool TrialQueue::is_current(const Assignment& assignment) {
  return refresh()[assignment.task].claim == assignment.claim;
}

bool TrialQueue::settle(const Assignment& assignment, Json entry) {
  entry["task"] = assignment.task;
  return record([&]() -> std::optional<Json> {
    if (board_[assignment.task].claim != assignment.claim) return std::nullopt;
    return entry;
  });
}

int TrialQueue::settle_all(const std::string& worker, const Json& entry) {
  std::vector<Assignment> held;
  for (const std::string& task : refresh().running()) {
    if (board_[task].worker == worker) held.push_back({.task = task, .claim = board_[task].claim});
  }
  int settled = 0;
  for (const Assignment& assignment : held) settled += settle(assignment, entry) ? 1 : 0;
  return settled;
}

void TrialQueue::free_expired(const std::string& self) {
  const double interval = board_.rules().lease_seconds / 6;
  if (since_lease_check_ && since_lease_check_->seconds() < interval) return;
  since_lease_check_.emplace();
  for (const std::string& worker : refresh().workers()) {
    if (worker == self || !leases_.has_expired(worker, board_.rules().lease_seconds)) continue;
    const std::string cause = describe_worker(worker) + " died or froze";
    if (const int freed = settle_all(worker, {{"event", "lost"}, {"cause", cause}}); freed > 0) {
      log_info("{}; taking over its {} task(s)", cause, freed);
    }
    std::error_code ignored;
    fs::remove(folder_.workers() / worker, ignored);
  }
}

}  // namespace locusfit
