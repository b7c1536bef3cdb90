#include "engine/cuda/loss.hpp"
#include "engine/logistic.hpp"
#include "kernels/cuda/launch.cuh"

namespace locusfit::cuda {

using kernels::Stride;

void read_logits(cudaStream_t stream, const Plan& plan, int samples, const float* output,
                 float* logits) {
  const Link link = plan.spec().link;
  const auto count = static_cast<int>(plan.logits_per_sample());
  kernels::cuda::for_each(stream, samples, 1, count, [=] __device__(int n, int, int logit) {
    const Stride i = Stride{n} * count + logit;
    logits[i] = logit_of(link, output + i * channels_per_label(link));
  });
}

void differentiate_loss(cudaStream_t stream, const Plan& plan, const PackedBatch& batch,
                        const float* output, float* d_output, double* scratch, double* loss) {
  const Link link = plan.spec().link;
  const int labels = plan.spec().labels;
  kernels::cuda::total(
      stream, batch.size * plan.logits_per_sample(), scratch,
      [=] __device__(Stride i) {
        const Stride at = i * channels_per_label(link);
        return differentiate_label(link, output + at, batch.targets[i], batch.weights[i / labels],
                                   d_output + at);
      },
      [=] __device__(double sum) { *loss += sum; });
}

}  // namespace locusfit::cuda
