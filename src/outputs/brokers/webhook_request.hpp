#pragma once

#include "outputs/brokers/broker.hpp"

namespace vidette {

struct WebhookRequest {
  std::string url{};
  std::vector<std::string> headers{};
  std::string body{};
  bool attaches = false;  ///< Its body is a picture.
};

/// What a receiver of the address's format is sent for a record or a compact message.
WebhookRequest webhookRequestFor(const BrokerAddress& address, const std::string& path,
                                 const std::string& message, bool mayAttach);

}  // namespace vidette
