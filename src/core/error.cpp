#include "core/error.hpp"

namespace locusfit {

Error::Error(const std::string& cause, const std::string& fix)
    : std::runtime_error(cause + "; " + fix) {}

InputError::InputError(const std::string& path, const std::string& cause, const std::string& fix)
    : Error(path + ": " + cause, fix) {}

InputError::InputError(const std::string& path, std::size_t line, const std::string& cause,
                       const std::string& fix)
    : InputError(path + ":" + std::to_string(line), cause, fix) {}

}  // namespace locusfit
