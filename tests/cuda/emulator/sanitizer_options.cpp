// MPI and LibTorch keep memory until the end, and a fiber has no use for a second, fake stack.
extern "C" const char* __asan_default_options() {  // NOLINT
  return "detect_leaks=0:detect_stack_use_after_return=0:malloc_context_size=2";
}
