#pragma once

#include "engine/network.hpp"

/// The one symbol of the module that holds LibTorch. The caller owns the result.
extern "C" locusfit::Network* locusfit_new_torch_network(const locusfit::Plan& plan,
                                                         locusfit::Precision precision,
                                                         int threads);
