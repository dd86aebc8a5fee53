#include "gst/meta/upstream_tensors.hpp"

#include <gst/analytics/analytics.h>

#include <algorithm>
#include <array>

#include "gst/meta/tensor_memory.hpp"
#include "gst/support/pads.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {

#if GST_CHECK_VERSION(1, 28, 0)
namespace {

/// In the order of DataType.
constexpr std::array kTypes{
    GST_TENSOR_DATA_TYPE_INT8,    GST_TENSOR_DATA_TYPE_UINT8,  GST_TENSOR_DATA_TYPE_INT16,
    GST_TENSOR_DATA_TYPE_UINT16,  GST_TENSOR_DATA_TYPE_INT32,  GST_TENSOR_DATA_TYPE_UINT32,
    GST_TENSOR_DATA_TYPE_INT64,   GST_TENSOR_DATA_TYPE_UINT64, GST_TENSOR_DATA_TYPE_FLOAT16,
    GST_TENSOR_DATA_TYPE_FLOAT32, GST_TENSOR_DATA_TYPE_BOOL};

const GstStructure* groupsIn(const GstCaps* caps, guint index) {
  const GValue* groups = gst_structure_get_value(gst_caps_get_structure(caps, index), "tensors");
  return groups != nullptr && GST_VALUE_HOLDS_STRUCTURE(groups) ? gst_value_get_structure(groups)
                                                                : nullptr;
}

/// Fields of caps allow few characters in their names.
std::string asFieldName(std::string name) {
  std::ranges::replace_if(name, [](char letter) { return !g_ascii_isalnum(letter); }, '-');
  return !name.empty() && g_ascii_isalpha(name[0]) ? name : "model-" + name;
}

}  // namespace

bool UpstreamTensors::areWanted(const GstCaps* downstream) {
  for (guint i = 0; i < gst_caps_get_size(downstream); ++i) {
    if (groupsIn(downstream, i) == nullptr) return false;
  }
  return gst_caps_get_size(downstream) > 0;
}

UpstreamTensors::UpstreamTensors(const std::string& model, std::vector<TensorInfo> outputs,
                                 const GstCaps* downstream)
    : group_(asFieldName(model)) {
  for (TensorInfo& info : outputs) outputs_.push_back({std::move(info)});
  if (!areWanted(downstream)) return;
  for (guint i = 0; i < gst_caps_get_size(downstream); ++i) {
    const GstStructure* groups = groupsIn(downstream, i);
    for (int field = 0; field < gst_structure_n_fields(groups); ++field) {
      const char* group = gst_structure_nth_field_name(groups, field);
      if (adopt(group, gst_structure_get_value(groups, group))) return;
    }
  }
  fail("the outputs of ", model,
       " are not the tensors that downstream takes: ", excerpt(textOf(downstream)));
}

bool UpstreamTensors::adopt(const char* group, const GValue* wanted) {
  if (!GST_VALUE_HOLDS_UNIQUE_LIST(wanted) ||
      gst_value_unique_list_get_size(wanted) != outputs_.size())
    return false;
  std::vector<Output> named = outputs_;
  std::vector<bool> taken(named.size());
  for (guint i = 0; i < named.size(); ++i) {
    const GstStructure* tensor =
        gst_caps_get_structure(gst_value_get_caps(gst_value_unique_list_get_value(wanted, i)), 0);
    const GValue* dims = gst_structure_get_value(tensor, "dims");
    const auto fits = [&](const Shape& shape) {
      return dims == nullptr || !GST_VALUE_HOLDS_ARRAY(dims) ||
             gst_value_array_get_size(dims) == shape.size();
    };
    std::size_t index = 0;
    while (index < named.size() && (taken[index] || !fits(named[index].info.shape))) ++index;
    if (index == named.size()) return false;
    taken[index] = true;
    if (const char* id = gst_structure_get_string(tensor, "tensor-id")) named[index].info.name = id;
    named[index].columnMajor =
        orEmpty(gst_structure_get_string(tensor, "dims-order")) == "col-major";
  }
  group_ = group;
  outputs_ = std::move(named);
  return true;
}

CapsRef UpstreamTensors::addTo(const GstCaps* video) const {
  GValue list{};
  g_value_init(&list, GST_TYPE_UNIQUE_LIST);
  for (const auto& [info, columnMajor] : outputs_) {
    std::vector<std::string> dims;
    for (const std::int64_t extent : info.shape)
      dims.push_back(concat(std::max<std::int64_t>(extent, 0)));
    CapsRef tensor = parseCaps(concat("tensor/strided,dims=(int)<", join(dims),
                                      ">,dims-order=", columnMajor ? "col" : "row",
                                      "-major,type=", nameOf(info.type)));
    gst_caps_set_simple(tensor.get(), "tensor-id", G_TYPE_STRING, info.name.c_str(), nullptr);
    GValue entry{};
    g_value_take_boxed(g_value_init(&entry, GST_TYPE_CAPS), tensor.release());
    gst_value_unique_list_append_and_take_value(&list, &entry);
  }
  const GstStructure* earlier = groupsIn(video, 0);
  const Owned<GstStructure, gst_structure_free> groups(
      earlier != nullptr ? gst_structure_copy(earlier) : gst_structure_new_empty("tensorgroups"));
  gst_structure_take_value(groups.get(), group_.c_str(), &list);
  CapsRef caps(gst_caps_copy(video));
  gst_caps_set_simple(caps.get(), "tensors", GST_TYPE_STRUCTURE, groups.get(), nullptr);
  return caps;
}

void UpstreamTensors::attach(GstBuffer* buffer, const std::vector<SharedTensor>& tensors) const {
  if (tensors.size() < outputs_.size()) return;
  auto** made = g_new(GstTensor*, outputs_.size());
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const SharedTensor& tensor = tensors[tensors.size() - outputs_.size() + i];
    std::vector<gsize> dims(tensor->info.shape.begin(), tensor->info.shape.end());
    made[i] = gst_tensor_alloc(dims.size());
    made[i]->id = g_quark_from_string(outputs_[i].info.name.c_str());
    made[i]->data_type = kTypes.at(static_cast<std::size_t>(tensor->info.type));
    made[i]->dims_order =
        outputs_[i].columnMajor ? GST_TENSOR_DIM_ORDER_COL_MAJOR : GST_TENSOR_DIM_ORDER_ROW_MAJOR;
    made[i]->data = gst_buffer_new();
    gst_buffer_append_memory(made[i]->data, wrapTensor(HeldTensor::of(tensor)));
    std::ranges::copy(dims, made[i]->dims);
  }
  gst_tensor_meta_set(gst_buffer_add_tensor_meta(buffer), static_cast<guint>(outputs_.size()),
                      made);
}
#else
bool UpstreamTensors::areWanted(const GstCaps* /*downstream*/) {
  return false;
}

UpstreamTensors::UpstreamTensors(const std::string& /*model*/, std::vector<TensorInfo> /*outputs*/,
                                 const GstCaps* /*downstream*/) {}

CapsRef UpstreamTensors::addTo(const GstCaps* video) const {
  return CapsRef(gst_caps_copy(video));
}

void UpstreamTensors::attach(GstBuffer* /*buffer*/,
                             const std::vector<SharedTensor>& /*tensors*/) const {}
#endif

}  // namespace vidette
