// What the package is built on. Jobs come as text, and anything that can wait lets go of the GIL.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "option_rows.hpp"
#include "running_job.hpp"
#include "vidette/architecture.hpp"
#include "vidette/tools.hpp"

namespace nb = nanobind;

namespace vidette::python {
namespace {

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using Pixels = nb::ndarray<const std::uint8_t, nb::shape<-1, -1, -1>, nb::c_contig>;
using Rows = nb::ndarray<const float, nb::shape<-1, 6>, nb::c_contig>;

// Text crosses as bytes, since a file's name need not be UTF-8.
nb::bytes bytesOf(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

Job jobIn(const nb::bytes& text) {
  return parseJob({text.c_str(), text.size()});
}

template <typename Value>
nb::object arrayOf(std::vector<Value> values, const std::vector<std::size_t>& shape) {
  using Held = std::vector<Value>;
  auto* held = new Held(std::move(values));
  const nb::capsule owner(held, [](void* own) noexcept { delete static_cast<Held*>(own); });
  return nb::ndarray<nb::numpy, Value>(held->data(), shape.size(), shape.data(), owner).cast();
}

nb::object imageOf(RunningJob& job) {
  std::optional<Image> image;
  {
    const nb::gil_scoped_release released;
    image = job.image();
  }
  if (!image) return nb::none();
  const std::size_t width = image->size.width;
  const std::size_t height = image->size.height;
  return arrayOf(std::move(image->rgb), {height, width, 3});
}

Scene runOn(const ImageModel& model, const Pixels& pixels, bool bgr) {
  using Format = Picture::Format;
  const Format three = bgr ? Format::Bgr : Format::Rgb;
  const Format four = bgr ? Format::Bgrx : Format::Rgbx;
  const Size size{static_cast<int>(pixels.shape(1)), static_cast<int>(pixels.shape(0))};
  const nb::gil_scoped_release released;
  return model.run({pixels.data(), size, 0, pixels.shape(2) == 4 ? four : three});
}

void decodeWith(nb::handle decoder, std::span<const OwnedTensor> outputs, Size input,
                Scene& scene) {
  const nb::gil_scoped_acquire held;
  nb::list arrays;
  for (const OwnedTensor& output : outputs)
    arrays.append(arrayOf(toFloats(output), {output.info.shape.begin(), output.info.shape.end()}));
  const nb::object answer = decoder(arrays, input.width, input.height);
  if (nb::isinstance<nb::str>(answer)) throw Error(nb::cast<std::string>(answer));
  const Rows rows = nb::cast<Rows>(answer);
  for (std::size_t i = 0; i < rows.shape(0); ++i) {
    const float* row = &rows(i, 0);
    scene.objects.push_back({.classId = static_cast<int>(row[5]),
                             .confidence = row[4],
                             .box = {row[0], row[1], row[2] - row[0], row[3] - row[1]}});
  }
}

void translate(const std::exception_ptr& thrown, void* module) {
  const auto raise = [&](const char* type, const Error& error) {
    const nb::object text = bytesOf(error.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(nb::handle(static_cast<PyObject*>(module)).attr(type).ptr(), text.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& error) {
    raise("UsageError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

void bindJobs(nb::module_& module) {
  nb::class_<ModelCache>(module, "ModelCache").def(nb::init<>());
  nb::class_<Summary>(module, "Summary")
      .def_ro("frames", &Summary::frames)
      .def_ro("stopped", &Summary::stopped);
  nb::class_<RunningJob>(module, "RunningJob")
      .def("__init__", [](RunningJob* self, const nb::bytes& job, const ModelCache& models,
                          bool results) { new (self) RunningJob(jobIn(job), models, results); })
      .def("next", &RunningJob::next, WithoutGil())
      .def("image", imageOf)
      .def("summary", &RunningJob::summary)
      .def("stop", &RunningJob::stop, WithoutGil())
      .def("take_notices", [](RunningJob& job) {
        std::vector<std::pair<bool, nb::bytes>> notices;
        for (const Notice& notice : job.takeNotices())
          notices.emplace_back(notice.kind == Notice::Kind::Failure, bytesOf(notice.text));
        return notices;
      });
  module.def("fingerprint", [](const nb::bytes& job, const ModelCache& models) {
    Pipeline pipeline(jobIn(job), models);
    const nb::gil_scoped_release released;
    return pipeline.fingerprint();
  });
  module.def("options", optionRows);
  module.def("load_job", [](const std::string& path) { return bytesOf(toJson(loadJob(path))); });
  module.def("split_job", [](const nb::bytes& job) {
    std::vector<std::tuple<nb::bytes, bool, std::vector<std::string>>> parts;
    for (const JobPart& part : splitJob(jobIn(job)))
      parts.emplace_back(bytesOf(toJson(part.job)), part.live, part.notes);
    return parts;
  });
}

void bindModels(nb::module_& module) {
  nb::class_<ImageModel>(module, "ImageModel")
      .def("__init__",
           [](ImageModel* self, const nb::bytes& job, const nb::callable& note) {
             const Stage stage = jobIn(job).stages.at(0);
             const nb::gil_scoped_release released;
             new (self) ImageModel(stage, [&](const std::string& text) {
               const nb::gil_scoped_acquire held;
               note(bytesOf(text));
             });
           })
      .def("run", runOn)
      .def("take_doubt", [](const ImageModel& model) { return bytesOf(model.takeDoubt()); });
  module.def("register_decoder", [](const std::string& name, const nb::callable& decoder) {
    // Never let go: the registry outlasts the interpreter.
    registerArchitecture(
        {.name = name, .postprocess = std::bind_front(decodeWith, decoder.inc_ref())});
  });
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT(readability-identifier-naming, performance-*, modernize-*)
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate,
                                    nb::module_::import_("vidette._errors").release().ptr());
  module.def("version", version);
  nb::class_<Scene>(module, "Scene").def("record", [](const Scene& scene, bool bulk) {
    return toJson(scene, {bulk});
  });
  bindJobs(module);
  bindModels(module);
}

}  // namespace vidette::python
