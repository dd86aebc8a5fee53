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
#include "vidette/scene_tracker.hpp"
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

nb::object arrayOf(Image image) {
  const std::size_t width = image.size.width;
  const std::size_t height = image.size.height;
  return arrayOf(std::move(image.rgb), {height, width, 3});
}

Picture pictureOf(const Pixels& pixels, bool bgr) {
  using Format = Picture::Format;
  const Format three = bgr ? Format::Bgr : Format::Rgb;
  const Format four = bgr ? Format::Bgrx : Format::Rgbx;
  const Size size{static_cast<int>(pixels.shape(1)), static_cast<int>(pixels.shape(0))};
  return {pixels.data(), size, 0, pixels.shape(2) == 4 ? four : three};
}

/// Rows of left, top, right, bottom, confidence and class id.
void addObjects(const Rows& rows, Scene& scene) {
  for (std::size_t i = 0; i < rows.shape(0); ++i) {
    const float* row = &rows(i, 0);
    scene.objects.push_back({.classId = static_cast<int>(row[5]),
                             .confidence = row[4],
                             .box = {row[0], row[1], row[2] - row[0], row[3] - row[1]}});
  }
}

nb::object imageOf(RunningJob& job) {
  std::optional<Image> image;
  {
    const nb::gil_scoped_release released;
    image = job.image();
  }
  return image ? arrayOf(std::move(*image)) : nb::none();
}

Scene runOn(const ImageModel& model, const Pixels& pixels, bool bgr, const nb::bytes& source) {
  const std::string name(source.c_str(), source.size());
  const nb::gil_scoped_release released;
  Scene scene = model.run(pictureOf(pixels, bgr));
  scene.source = name;
  return scene;
}

Scene sceneOf(const Rows& rows, const std::vector<std::string>& labels, float confidence, int width,
              int height) {
  Scene all;
  addObjects(rows, all);
  Scene scene{.size = {width, height}, .inferred = true};
  for (std::size_t i = 0; i < all.objects.size(); ++i) {
    all.objects[i].label = labels.at(i);
    (all.objects[i].confidence >= confidence ? scene.objects : scene.candidates)
        .push_back(all.objects[i]);
  }
  return scene;
}

nb::dict summaryAsDict(const Summary& summary) {
  using namespace nb::literals;
  const nb::object dict = nb::module_::import_("builtins").attr("dict");
  const auto text = [](const std::string& own) {
    return bytesOf(own).attr("decode")("utf-8", "replace");
  };
  nb::list classes;
  nb::list events;
  nb::list steps;
  nb::list brokers;
  for (const Summary::Class& own : summary.classes)
    classes.append(dict("label"_a = text(own.label), "detections"_a = own.detections,
                        "tracks"_a = own.tracks));
  for (const Summary::Events& own : summary.events)
    events.append(
        dict("name"_a = text(own.name), "kind"_a = text(own.kind), "count"_a = own.count));
  for (const Summary::Step& own : summary.steps)
    steps.append(dict("name"_a = text(own.name), "calls"_a = own.calls,
                      "cpu_seconds"_a = own.cpuSeconds, "wall_seconds"_a = own.wallSeconds));
  for (const PublishStatus& own : summary.brokers)
    brokers.append(dict("url"_a = text(own.broker), "delivered"_a = own.delivered,
                        "dropped"_a = own.dropped, "waiting"_a = own.waiting,
                        "errors"_a = own.errors));
  return nb::cast<nb::dict>(
      dict("inputs"_a = summary.inputs, "failed_inputs"_a = summary.failedInputs,
           "frames"_a = summary.frames, "windows"_a = summary.windows,
           "lost_frames"_a = summary.lostFrames, "seconds"_a = summary.seconds,
           "stopped"_a = summary.stopped, "classes"_a = classes, "events"_a = events,
           "steps"_a = steps, "destinations"_a = brokers));
}

void decodeWith(nb::handle decoder, std::span<const OwnedTensor> outputs, Size input,
                Scene& scene) {
  const nb::gil_scoped_acquire held;
  nb::list arrays;
  for (const OwnedTensor& output : outputs)
    arrays.append(arrayOf(toFloats(output), {output.info.shape.begin(), output.info.shape.end()}));
  const nb::object answer = decoder(arrays, input.width, input.height);
  if (nb::isinstance<nb::str>(answer)) throw Error(nb::cast<std::string>(answer));
  addObjects(nb::cast<Rows>(answer), scene);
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
      .def_ro("stopped", &Summary::stopped)
      .def("as_dict", summaryAsDict);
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
  module.def("check", [](const nb::bytes& job) {
    Pipeline pipeline(jobIn(job));
    const nb::gil_scoped_release released;
    pipeline.check();
  });
  module.def("is_job_file", [](const nb::bytes& path) { return isJobFile(path.c_str()); });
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
             const std::vector<Stage> stages = jobIn(job).stages;
             const nb::gil_scoped_release released;
             new (self) ImageModel(stages, [&](const std::string& text) {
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

void bindScenes(nb::module_& module) {
  nb::class_<Scene>(module, "Scene")
      .def("record", [](const Scene& scene, bool bulk) { return toJson(scene, {bulk}); })
      .def("drawn_on", [](const Scene& scene, const Pixels& pixels) {
        return arrayOf(annotated(pictureOf(pixels, false), scene));
      });
  module.def("scene_of", sceneOf);
  module.def("read_image", [](const nb::bytes& path) {
    const std::string name = path.c_str();
    return arrayOf([&] {
      const nb::gil_scoped_release released;
      return readImage(name);
    }());
  });
  nb::class_<SceneTracker>(module, "SceneTracker")
      .def("__init__",
           [](SceneTracker* self, const nb::bytes& text) {
             const Job job = jobIn(text);
             new (self) SceneTracker(job.site, job.sources.at(0).startTime);
           })
      .def("update",
           [](SceneTracker& tracker, Scene scene, std::uint64_t sequence, std::int64_t ptsNs,
              bool inferred) {
             std::tie(scene.sequence, scene.ptsNs) = std::pair(sequence, ptsNs);
             scene.inferred = scene.inferred && inferred;
             tracker.update(scene);
             return scene;
           })
      .def("take_notes", [](SceneTracker& tracker) {
        std::vector<nb::bytes> notes;
        for (const std::string& note : tracker.takeNotes()) notes.push_back(bytesOf(note));
        return notes;
      });
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT(readability-identifier-naming, performance-*, modernize-*)
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate,
                                    nb::module_::import_("vidette._errors").release().ptr());
  module.def("version", version);
  bindScenes(module);
  bindJobs(module);
  bindModels(module);
}

}  // namespace vidette::python
