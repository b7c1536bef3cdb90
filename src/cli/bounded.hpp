#pragma once

#include <string>
#include <type_traits>

#include <fmt/core.h>

#include "cli/command_line.hpp"

namespace locusfit {

/// A number that the option `name` may set within [low, high]. Its default is the target's value.
template <typename T>
po::typed_value<T>* bounded(const CommandLine& line, const char* name, T* target, T low, T high) {
  const auto check = [=, &line](T value) {
    if (value >= low && value <= high) return;
    line.reject(fmt::format("--{} is from {} to {}", name, low, high));
  };
  return po::value(target)
      ->default_value(*target, fmt::format("{}", *target))
      ->value_name(std::is_integral_v<T> ? "N" : "X")
      ->notifier(check);
}

}  // namespace locusfit
