#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

/// locusfit's public interface, for C++17 or later. In CMake: `find_package(locusfit)`, and link
/// `locusfit::locusfit`. Every failure is a std::runtime_error that gives the cause and the fix.
namespace locusfit {
inline namespace v1 {

/// Scores sequences on the CPU, as `locusfit predict RUN --sequences` does.
///
/// A predictor is for one thread at a time. Several can work at once.
class Predictor {
 public:
  /// Loads the folder of a run or an ensemble. Refuses a model that reads tracks.
  explicit Predictor(const std::string& run, int threads = 1);
  Predictor(Predictor&& other) noexcept;
  Predictor& operator=(Predictor&& other) noexcept;
  ~Predictor();

  /// How many bases each sequence must have.
  [[nodiscard]] std::size_t window() const;
  [[nodiscard]] const std::vector<std::string>& labels() const;

  /// Probabilities: that of sequence s for label l is at s * labels().size() + l. Letters may be of
  /// either case, and N and the other IUPAC codes are unknown bases.
  [[nodiscard]] std::vector<float> score(const std::vector<std::string>& sequences);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace v1
}  // namespace locusfit
