#pragma once

#include <memory>
#include <optional>

#include "gst/support/handles.hpp"
#include "model/options.hpp"

// What Vidette's elements ask each other, through whatever lies between them.

namespace vidette {

class Executor;

template <typename Answer>
struct Question {
  const char* name;

  std::optional<Answer> ask(GstPad* pad) const {
    std::optional<Answer> answer;
    const QueryRef query(gst_query_new_custom(
        GST_QUERY_CUSTOM, gst_structure_new(name, "answer", G_TYPE_POINTER, &answer, nullptr)));
    gst_pad_peer_query(pad, query.get());
    return answer;
  }

  bool is(GstQuery* query) const {
    return GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM &&
           gst_structure_has_name(gst_query_get_structure(query), name);
  }

  /// Always true, for a query handler to return.
  bool answer(GstQuery* query, std::optional<Answer> value) const {
    const GValue* place = gst_structure_get_value(gst_query_get_structure(query), "answer");
    *static_cast<std::optional<Answer>*>(g_value_get_pointer(place)) = std::move(value);
    return true;
  }
};

/// Upstream: the nearest model that finds objects.
inline constexpr Question<std::shared_ptr<Executor>> kFinder{"vidette-finder"};
/// Upstream: whether a model is at work on this branch.
inline constexpr Question<bool> kBusy{"vidette-busy"};
/// Downstream: the model that takes these tensors.
inline constexpr Question<std::shared_ptr<Executor>> kTaker{"vidette-taker"};
/// Downstream: what the user has told the element that decodes these tensors.
inline constexpr Question<ModelOptions> kDecoderOptions{"vidette-decoder"};

}  // namespace vidette
