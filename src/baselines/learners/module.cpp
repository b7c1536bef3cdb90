#include "baselines/learners/methods.hpp"

namespace locusfit {

Learner* locusfit_new_learner(Method method, const Matrix& features, int threads) {
  switch (method) {
    case Method::Ridge:
    case Method::ElasticNet:
      return make_logistic(method, features).release();
    case Method::Neighbours:
      return make_neighbours(features).release();
    case Method::Dense:
      return make_dense(features).release();
    case Method::GappedSvm:
      return make_gapped_svm(features, threads).release();
    default:
      return make_trees(method, features).release();
  }
}

}  // namespace locusfit
