#include "comm/roll_call.hpp"

#include <deque>
#include <exception>
#include <thread>

#include "core/log.hpp"

namespace locusfit {

bool has_ended(MPI_Request& request) {
  int ended = 0;
  MPI_Test(&request, &ended, MPI_STATUS_IGNORE);
  return ended != 0;
}

RollCall::RollCall(const World& world) : size_(world.size()) {
  MPI_Comm_dup(MPI_Comm_f2c(world.mpi_handle()), &ranks_);
}

RollCall::~RollCall() {
  if (!held_ && std::uncaught_exceptions() == 0) MPI_Comm_free(&ranks_);  // That is collective.
}

void RollCall::meet(const std::function<void()>& meanwhile) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(ranks_, &request);
  while (!has_ended(request)) meanwhile();
}

bool RollCall::is_called() const {
  int waiting = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, ranks_, &waiting, MPI_STATUS_IGNORE);
  return waiting != 0;
}

std::vector<std::optional<RollCall::Answer>> RollCall::hold(const Answer& mine, double patience) {
  held_ = true;
  // A send to a silent rank may never end, and until it does MPI owns its buffer.
  static std::deque<Answer> buffers;
  const Answer& sent = buffers.emplace_back(mine);
  for (int rank = 0; rank < size_; ++rank) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(&sent, sizeof sent, MPI_BYTE, rank, 0, ranks_, &request);
    MPI_Request_free(&request);
  }
  std::vector<std::optional<Answer>> answers(size_);
  const Stopwatch clock;
  for (int missing = size_; missing > 0 && clock.seconds() < patience;) {
    if (!is_called()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      continue;
    }
    Answer answer;
    MPI_Status status;
    MPI_Recv(&answer, sizeof answer, MPI_BYTE, MPI_ANY_SOURCE, 0, ranks_, &status);
    answers[status.MPI_SOURCE] = answer;
    --missing;
  }
  return answers;
}

}  // namespace locusfit
