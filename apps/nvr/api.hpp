#pragma once

#include <semaphore>

#include "nvr/parameters.hpp"
#include "nvr/service.hpp"

namespace vidette::nvr {

/// The routes of docs/nvr-api.md, and the page. Any thread may use it.
class Api {
 public:
  explicit Api(Service& service) : service_(service) {}

  Reply answer(const Request& request);

 private:
  using Slots = std::counting_semaphore<>;

  Reply route(const Request& request);
  Reply changeCameras(const Request& request);
  Reply live(const Parameters& given);
  Reply timeline(const Parameters& given);
  Reply keyframes(const Parameters& given);
  Reply records(const Parameters& given);
  Reply clip(const Parameters& given);
  Reply protectedSpans(const Parameters& given);
  Reply changeProtections(const Request& request);
  Reply events(const Parameters& given);
  Reply filters(const Parameters& given);
  Reply thumbnail(const Parameters& given);
  Reply search(const Parameters& given);
  std::vector<float> embedPicked(const Parameters& given);

  Service& service_;
  Slots viewers_{32};
  Slots downloads_{8};
  Slots readers_{4};  ///< Of requests that go through recordings or embeddings.
};

}  // namespace vidette::nvr
