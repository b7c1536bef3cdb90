#include <svm.h>

#include <array>

#include "baselines/learners/gapped_kmers.hpp"
#include "baselines/learners/methods.hpp"

namespace locusfit {
namespace {

constexpr std::array costs = {0.3, 1.0, 3.0, 10.0};

/// A window's margin is the sum of coefficient * kernel(support row, window), less the offset.
struct Machine {
  std::vector<std::uint32_t> support;
  std::vector<double> coefficients;
  double offset = 0;
  Matrix word_weights;  // The same, for windows that the kernel has not seen. Made at need.
};

class GappedSvm final : public Learner {
 public:
  /// LIBSVM takes a precomputed kernel as rows of a number from 1, the values, and an end mark.
  GappedSvm(const Matrix& bases, ThreadPool& pool)
      : bases_(bases), kernel_(bases, pool), nodes_(bases.rows) {
    svm_set_print_string_function([](const char*) {});
    pool.for_each(bases.rows, [&](std::size_t row) {
      nodes_[row].reserve(bases.rows + 2);
      nodes_[row].push_back({0, static_cast<double>(row + 1)});
      for (std::size_t i = 0; i < bases.rows; ++i) {
        nodes_[row].push_back({static_cast<int>(i + 1), kernel_(row, i)});
      }
      nodes_[row].push_back({-1, 0});
    });
  }

  [[nodiscard]] std::vector<std::string> settings() const override {
    return name_settings("C", costs);
  }

  [[nodiscard]] Predictor fit(const Examples& examples, Range wanted) const override {
    std::vector<Machine> machines;
    for (std::size_t setting = wanted.begin; setting < wanted.end; ++setting) {
      machines.push_back(train(examples, costs.at(setting)));
    }
    return [this, machines](const Matrix& bases, Rows rows) mutable {
      Matrix scores(machines.size(), rows.size());
      for (std::size_t index = 0; Machine& machine : machines) {
        std::ranges::transform(rows, scores[index++].begin(),
                               [&](std::uint32_t row) { return margin(machine, bases, row); });
      }
      return scores;
    };
  }

 private:
  [[nodiscard]] Machine train(const Examples& examples, double cost) const {
    std::vector<double> classes;
    std::vector<svm_node*> rows;
    for (const std::uint32_t row : examples.rows) {
      classes.push_back(examples.labels[row] != 0 ? 1 : -1);
      rows.push_back(const_cast<svm_node*>(nodes_[row].data()));  // LIBSVM only reads them.
    }
    const svm_problem problem{static_cast<int>(rows.size()), classes.data(), rows.data()};
    const svm_parameter parameters{
        .svm_type = C_SVC, .kernel_type = PRECOMPUTED, .cache_size = 100, .eps = 0.01, .C = cost};
    const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
    const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameters));

    const double sign = model->label[0];  // The class that a positive margin stands for.
    Machine machine{.offset = sign * model->rho[0]};
    for (int i = 0; i < model->l; ++i) {
      machine.support.push_back(examples.rows[model->sv_indices[i] - 1]);
      machine.coefficients.push_back(sign * model->sv_coef[0][i]);
    }
    return machine;
  }

  float margin(Machine& machine, const Matrix& bases, std::uint32_t row) const {
    double sum = -machine.offset;
    if (&bases == &bases_) {
      for (std::size_t i = 0; i < machine.support.size(); ++i) {
        sum += machine.coefficients[i] * nodes_[row][machine.support[i] + 1].value;
      }
    } else {
      if (machine.word_weights.rows == 0) {
        machine.word_weights = kernel_.word_weights(machine.support, machine.coefficients);
      }
      sum += score_by_words(machine.word_weights, bases[row]);
    }
    return static_cast<float>(sum);
  }

  const Matrix& bases_;
  GappedKernel kernel_;
  std::vector<std::vector<svm_node>> nodes_;
};

}  // namespace

std::unique_ptr<Learner> make_gapped_svm(const Matrix& bases, int threads) {
  ThreadPool pool(threads);
  return std::make_unique<GappedSvm>(bases, pool);
}

}  // namespace locusfit
