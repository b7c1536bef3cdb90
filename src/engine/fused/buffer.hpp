#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace locusfit::fused {

constexpr int divide_up(int count, int size) { return (count + size - 1) / size; }
constexpr int round_up(int count, int multiple) { return divide_up(count, multiple) * multiple; }

/// Working memory that starts on a cache line and is reserved once, at its first use.
template <typename T>
class Buffer {
 public:
  /// Room for `count` values. If that is more than before, all of them are zero.
  T* hold(std::size_t count) {
    if (count > size_) {
      storage_ = std::vector<T>(count + line / sizeof(T));
      void* start = storage_.data();
      std::size_t space = storage_.size() * sizeof(T);
      data_ = static_cast<T*>(std::align(line, count * sizeof(T), start, space));
      size_ = count;
    }
    return data_;
  }

  [[nodiscard]] T* data() const { return data_; }

  Buffer() = default;
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&&) noexcept = default;

 private:
  static constexpr std::size_t line = 64;
  std::vector<T> storage_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace locusfit::fused
