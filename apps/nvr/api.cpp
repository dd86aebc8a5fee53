#include "nvr/api.hpp"

#include <filesystem>

#include "nvr/addresses.hpp"
#include "nvr/pages.hpp"

namespace vidette::nvr {
namespace {

std::optional<Reply> pageAt(const std::string& path) {
  static const std::map<std::string, std::string_view> kPages = pages();
  static const std::map<std::string, std::string> kTypes{{".html", "text/html; charset=utf-8"},
                                                         {".css", "text/css"},
                                                         {".js", "text/javascript"},
                                                         {".svg", "image/svg+xml"}};
  const auto page = kPages.find(path.size() <= 1 ? "index.html" : path.substr(1));
  if (page == kPages.end()) return std::nullopt;
  return Reply{.type = kTypes.at(std::filesystem::path(page->first).extension()),
               .body = std::string(page->second)};
}

/// The page hangs up to cancel. Other clients may only be done with sending.
Cameras::Cancelled cancellationOf(const Request& request) {
  return [&request] { return isFromPage(request) && request.abandoned(); };
}

}  // namespace

Reply Api::replyOf(const Json& json, int status) {
  return {.status = status, .body = textOf(json)};
}

std::shared_ptr<void> Api::takeSlot(Slots& slots, const char* what) {
  if (!slots.try_acquire_for(std::chrono::seconds(1)))
    throw Unavailable(std::string("there are too many ") + what + " at once. Try again.");
  return {&slots, [&slots](void* /*slots*/) { slots.release(); }};
}

std::optional<Reply> Api::admit(const Request& request) {
  const bool reads = request.method == "GET" || request.method == "HEAD";
  if (reads && request.path == "/healthz") return std::nullopt;
  // The page's files are the same for everyone, and its sign-in form needs them.
  const std::optional<Reply> page = reads ? pageAt(request.path) : std::nullopt;
  const bool front = page && request.path == "/";
  std::optional<Reply> refusal =
      guard_.refusalOf(request, (page && !front) || request.path == "/session");
  if (!refusal) return std::nullopt;
  if (front && refusal->status != 403) {
    refusal->type = page->type;
    refusal->body = page->body;
  }
  refusal->headers["Cache-Control"] = "no-store";
  return refusal;
}

Reply Api::answer(const Request& request) {
  Reply reply;
  try {
    reply = route(request);
  } catch (const Missing& error) {
    reply = failure(404, error.what());
  } catch (const Conflict& error) {
    reply = failure(409, error.what());
  } catch (const UsageError& error) {
    reply = failure(400, error.what());
  } catch (const Unavailable& error) {
    reply = failure(503, error.what());
  } catch (const std::exception& error) {
    reply = failure(500, error.what());
  }
  reply.headers.try_emplace("Cache-Control", "no-store");
  return reply;
}

Reply Api::route(const Request& request) {
  // One that ends in a slash takes an id.
  static const std::map<std::string, Reply (Api::*)(const Parameters&)> kRoutes{
      {"GET /healthz", &Api::health},
      {"POST /session", &Api::signIn},
      {"DELETE /session", &Api::signOut},
      {"GET /api/status", &Api::status},
      {"POST /api/cameras", &Api::addCamera},
      {"PATCH /api/cameras/", &Api::changeCamera},
      {"DELETE /api/cameras/", &Api::removeCamera},
      {"DELETE /api/changes/", &Api::forgetChanges},
      {"POST /api/destinations/test", &Api::testDestination},
      {"GET /api/live", &Api::live},
      {"GET /api/timeline", &Api::timeline},
      {"GET /api/keyframes", &Api::keyframes},
      {"GET /api/records", &Api::records},
      {"GET /api/clip", &Api::clip},
      {"GET /api/protected", &Api::protectedSpans},
      {"POST /api/protected", &Api::protect},
      {"DELETE /api/protected/", &Api::unprotect},
      {"GET /api/events", &Api::events},
      {"GET /api/alerts", &Api::alerts},
      {"POST /api/alerts/seen", &Api::markAlerts},
      {"GET /api/filters", &Api::filters},
      {"GET /api/thumbnail", &Api::thumbnail},
      {"GET /api/crop", &Api::crop},
      {"GET /api/search", &Api::search},
      {"GET /api/counts", &Api::counts}};
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  const std::string asked = method + " " + request.path;
  for (const auto& [route, handler] : kRoutes) {
    if (route.ends_with('/') ? asked.starts_with(route) && asked != route : asked == route)
      return (this->*handler)(Parameters(request, asked.substr(route.size())));
  }
  if (method != "GET") throw Missing("there is no such route");
  std::optional<Reply> page = pageAt(request.path);
  if (!page) throw Missing("there is no such page");
  return std::move(*page);
}

Reply Api::status(const Parameters& given) {
  const Guard::Visitor visitor = guard_.visitorWith(guard_.credentialsOf(given.request))
                                     .value_or(Guard::Visitor{.viewer = true});
  Json json = service_.status();
  json["user"] = {{"name", visitor.name},
                  {"role", visitor.viewer ? "viewer" : "admin"},
                  {"signed_in", visitor.signedIn}};
  return replyOf(json);
}

Reply Api::health(const Parameters& /*given*/) {
  const Json json = service_.health();
  return replyOf(json, json["status"] == "failing" ? 503 : 200);
}

Reply Api::signIn(const Parameters& given) {
  return guard_.signIn(given.request);
}

Reply Api::signOut(const Parameters& given) {
  return guard_.signOut(given.request);
}

Reply Api::addCamera(const Parameters& given) {
  service_.cameras.add(given.body(), cancellationOf(given.request));
  return replyOf(Json::object(), 201);
}

Reply Api::changeCamera(const Parameters& given) {
  service_.cameras.change(given.lastStep, given.body(), cancellationOf(given.request));
  return replyOf(Json::object());
}

Reply Api::removeCamera(const Parameters& given) {
  service_.cameras.remove(given.lastStep, cancellationOf(given.request));
  return replyOf(Json::object());
}

Reply Api::forgetChanges(const Parameters& given) {
  service_.cameras.forget(given.lastStep, cancellationOf(given.request));
  return replyOf(Json::object());
}

Reply Api::testDestination(const Parameters& given) {
  const Json body = given.body();
  const std::string url =
      destinationIn(body.value("destination", Json()), service_.cameras.destinations());
  const std::string camera = textIn("camera", body.value("camera", Json("test")));
  const std::string rule = textIn("rule", body.value("rule", Json("test")));
  const std::shared_ptr<void> slot = takeSlot(testers_, "tests");
  try {
    sendTestAlert(url, camera, rule);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    return failure(502, error.what());
  }
  return replyOf(Json::object());
}

}  // namespace vidette::nvr
