#pragma once

#include "model/executor.hpp"

namespace vidette {

/// The gallery that a model's options name, made on first use. Null if they name none.
/// `finder`, which may be null, finds the subject of each picture as it does in the stream.
const Gallery* galleryOf(const std::shared_ptr<Executor>& embedder,
                         const std::shared_ptr<Executor>& finder,
                         const std::vector<std::string>& objectClasses, const Notify& notify);

/// Names a result's embedding, if the gallery has one that is similar enough.
void identify(Scene& result, const Gallery* gallery, const ModelInfo& model);

}  // namespace vidette
