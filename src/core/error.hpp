#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace locusfit {

/// A failure that the user can act on. `main` prints the message and exits with status 1.
class Error : public std::runtime_error {
 public:
  /// Reads "<cause>; <fix>".
  Error(const std::string& cause, const std::string& fix);
};

/// A fault in one of the user's files. Reads "<path>:<line>: <cause>; <fix>".
class InputError : public Error {
 public:
  InputError(const std::string& path, const std::string& cause, const std::string& fix);
  InputError(const std::string& path, std::size_t line, const std::string& cause,
             const std::string& fix);
};

/// A wrong command line: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Work that a signal stopped after it was saved, thrown by every rank: exit status 75.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace locusfit
