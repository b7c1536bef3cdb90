// A nonblocking NCCL for the emulated GPU, built on MPI, that checks how it is called.
//
// EMULATED_NCCL_FAULT="RANK SUM error" gives that rank an asynchronous error at its SUMth sum;
// with "loss" its data vanish, and with "stall" the rank stops there, as a hung process would.

#include <mpi.h>
#include <nccl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>

#include "cuda/emulator/emulator.hpp"

using namespace locusfit::emulator;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct ncclComm {
  MPI_Comm ranks = MPI_COMM_NULL;
  int rank = 0;
  int sums = 0;
  Task pending;  // The call that is in progress.
  bool failed = false;
  bool finalized = false;
  bool aborted = false;
};

namespace {

constexpr const char* id_text = "made by rank 0";

bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

ncclResult_t begin(ncclComm_t comm, Task task) {
  if (comm->pending || comm->aborted) violation("NCCL was called while busy, or after its abort");
  comm->pending = std::move(task);
  return ncclInProgress;
}

std::string fault_at(int rank, int sum) {
  const char* const setting = std::getenv("EMULATED_NCCL_FAULT");
  std::istringstream words(setting == nullptr ? "" : setting);
  int faulty_rank = -1;
  int faulty_sum = -1;
  std::string kind;
  words >> faulty_rank >> faulty_sum >> kind;
  return rank == faulty_rank && sum == faulty_sum ? kind : "";
}

}  // namespace

ncclResult_t ncclGetVersion(int* version) {
  *version = NCCL_VERSION_CODE;
  return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclSystemError ? "unhandled system error" : "invalid usage";
}

const char* ncclGetLastError(ncclComm_t /*comm*/) { return "the emulated network broke"; }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::strcpy(id->internal, id_text);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* result, int size, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  int true_size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &true_size);
  if (std::strcmp(id.internal, id_text) != 0 || config->blocking != 0 || size != true_size) {
    return ncclInvalidUsage;
  }
  ncclComm_t comm = *result = new ncclComm{.rank = rank};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(MPI_COMM_WORLD, &comm->ranks, &request);
  return begin(comm, [request]() mutable { return is_done(request); });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  if (comm->aborted) violation("NCCL was polled after its abort");
  if (comm->pending && comm->pending()) comm->pending = nullptr;
  *state = comm->pending ? ncclInProgress : comm->failed ? ncclSystemError : ncclSuccess;
  return ncclSuccess;
}

/// The sum starts once the stream has reached it, and the stream goes on once it is complete.
ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t comm, cudaStream_t stream) {
  if (from != to || type != ncclFloat || operation != ncclSum || is_capturing() ||
      !is_device_memory(to, count * sizeof(float))) {
    return ncclInvalidUsage;
  }
  const std::string fault = fault_at(comm->rank, ++comm->sums);
  if (fault == "stall") sleep(600);
  return begin(comm, [=] {
    if (!advance(stream)) return false;
    comm->failed = fault == "error";
    // MPI gets memory of its own, never freed unless the sum ends: it goes on after an abort.
    auto* const sums = static_cast<float*>(std::malloc(count * sizeof(float)));
    std::memcpy(sums, to, count * sizeof(float));
    MPI_Request request = MPI_REQUEST_NULL;
    if (fault.empty()) {
      MPI_Iallreduce(MPI_IN_PLACE, sums, static_cast<int>(count), MPI_FLOAT, MPI_SUM, comm->ranks,
                     &request);
    }
    enqueue_task(stream, [=]() mutable {
      if (comm->aborted) return true;
      if (!fault.empty() || !is_done(request)) return false;
      std::memcpy(to, sums, count * sizeof(float));
      std::free(sums);
      return true;
    });
    return true;
  });
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  return begin(comm, [comm] { return comm->finalized = true; });
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  if (!comm->finalized) violation("a communicator was destroyed before it was finalized");
  MPI_Comm_free(&comm->ranks);
  delete comm;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  comm->aborted = true;  // It is kept, for the sums that are still on a stream.
  return ncclSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
