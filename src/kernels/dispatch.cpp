#include <cstdlib>
#include <string>

#include "core/error.hpp"
#include "kernels/kernels.hpp"

namespace locusfit::kernels {

// clang-format off
namespace portable { extern const KernelSet set; }
namespace avx2 { extern const KernelSet set; }
namespace avx512 { extern const KernelSet set; }
namespace avx512bf16 { extern const KernelSet set; }
// clang-format on

std::vector<const KernelSet*> available_sets() {
  std::vector<const KernelSet*> sets;
#ifdef __x86_64__
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  if (has_avx512 && __builtin_cpu_supports("avx512bf16")) sets.push_back(&avx512bf16::set);
  if (has_avx512) sets.push_back(&avx512::set);
  if (has_avx2) sets.push_back(&avx2::set);
#endif
  sets.push_back(&portable::set);
  return sets;
}

const KernelSet& default_set() {
  const char* variable = std::getenv("LOCUSFIT_KERNELS");
  const std::string wanted = variable == nullptr ? "" : variable;
  std::string names;
  for (const KernelSet* set : available_sets()) {
    if (wanted.empty() || wanted == set->name) return *set;
    names += std::string(" ") + set->name;
  }
  throw Error("this CPU has no kernel set '" + wanted + "'",
              "unset LOCUSFIT_KERNELS or set it to one of:" + names);
}

}  // namespace locusfit::kernels
