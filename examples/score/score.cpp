// score RUN < sequences.txt
//
// Reads one sequence a line, and prints a line of probabilities for each.

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <locusfit.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: score RUN < sequences.txt\n";
    return 2;
  }
  locusfit::Predictor predictor(argv[1], /*threads=*/2);
  std::vector<std::string> sequences;
  for (std::string line; std::getline(std::cin, line);) sequences.push_back(line);

  const std::vector<float> scores = predictor.score(sequences);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    std::cout << scores[i] << ((i + 1) % predictor.labels().size() == 0 ? '\n' : '\t');
  }
} catch (const std::exception& error) {
  std::cerr << "score: " << error.what() << '\n';
  return 1;
}
