#pragma once

#include "store/model_file.hpp"

namespace locusfit {

/// Writes a model that computes what `predict` does, strand averaging included.
///
/// Inputs: "sequence" [batch, length, 4] and raw "tracks" [batch, length, tracks], as the model has
/// them. Output: "probability" [batch, labels], or [batch, length, labels] from a per-base model,
/// which also has "tile_score" [batch, labels].
void export_onnx(const Ensemble& model, const fs::path& path);

}  // namespace locusfit
