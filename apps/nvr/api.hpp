#pragma once

#include <semaphore>

#include "nvr/guard.hpp"
#include "nvr/parameters.hpp"
#include "nvr/service.hpp"

namespace vidette::nvr {

/// The routes of docs/nvr-api.md, and the page. Any thread may use it.
class Api {
 public:
  Api(Service& service, Guard& guard) : service_(service), guard_(guard) {}

  /// A refusal, if the request may not be made.
  std::optional<Reply> admit(const Request& request);
  Reply answer(const Request& request);

 private:
  using Slots = std::counting_semaphore<>;

  static Reply replyOf(const Json& json, int status = 200);
  static std::shared_ptr<void> takeSlot(Slots& slots, const char* what);
  Reply route(const Request& request);

  // api.cpp
  Reply status(const Parameters& given);
  Reply health(const Parameters& given);
  Reply signIn(const Parameters& given);
  Reply signOut(const Parameters& given);
  Reply addCamera(const Parameters& given);
  Reply changeCamera(const Parameters& given);
  Reply removeCamera(const Parameters& given);
  Reply forgetChanges(const Parameters& given);
  Reply testDestination(const Parameters& given);

  // api_footage.cpp
  Reply live(const Parameters& given);
  Reply timeline(const Parameters& given);
  Reply keyframes(const Parameters& given);
  Reply records(const Parameters& given);
  Reply clip(const Parameters& given);
  Reply protectedSpans(const Parameters& given);
  Reply protect(const Parameters& asked);
  Reply unprotect(const Parameters& given);

  // api_events.cpp
  Json listOf(const std::vector<StoredEvent>& events) const;
  void withPicked(const Parameters& given, const std::function<void(const Picture&)>& use) const;
  Reply events(const Parameters& given);
  Reply alerts(const Parameters& given);
  Reply markAlerts(const Parameters& given);
  Reply filters(const Parameters& given);
  Reply thumbnail(const Parameters& given);
  Reply crop(const Parameters& given);
  Reply search(const Parameters& given);

  // api_counts.cpp
  Reply counts(const Parameters& given);

  Service& service_;
  Guard& guard_;
  Slots viewers_{32};
  Slots downloads_{8};
  Slots readers_{4};  ///< Of requests that go through recordings or embeddings.
  Slots testers_{2};
};

}  // namespace vidette::nvr
