#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace locusfit::fused {

constexpr int divide_up(int count, int size) { return (count + size - 1) / size; }
constexpr int round_up(int count, int multiple) { return divide_up(count, multiple) * multiple; }

/// Starts on a cache line. A large block asks for huge pages, which spare address translations.
/// Release it with std::free.
void* allocate_zeros(std::size_t bytes);

/// Working memory that is reserved once, at its first use.
template <typename T>
class Buffer {
 public:
  /// Room for `count` values. If that is more than before, all of them are zero.
  T* hold(std::size_t count) {
    if (count > size_) {
      data_.reset(static_cast<T*>(allocate_zeros(count * sizeof(T))));
      size_ = count;
    }
    return data();
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace locusfit::fused
