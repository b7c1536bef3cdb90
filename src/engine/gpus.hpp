#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace locusfit {

struct Gpu {
  std::string name;
  std::string uuid;  // The same in every process, unlike the device's number.
  std::size_t bytes = 0;
  int capability = 0;  // 90 for compute capability 9.0.
};

struct GpuSurvey {
  std::vector<Gpu> gpus;  // By device number; only those that CUDA_VISIBLE_DEVICES shows.
  std::string obstacle;   // If there are none, or one cannot be used: why.
  std::string driver;     // The newest CUDA version that it runs, if there is a driver.
  std::string runtime;
};

/// Looks once, and opens no CUDA library unless there is a driver.
const GpuSurvey& survey_gpus();

}  // namespace locusfit
