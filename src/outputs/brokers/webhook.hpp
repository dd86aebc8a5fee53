#pragma once

#include "outputs/brokers/broker.hpp"

namespace vidette {

/// Posts one message at a time, in order. To it, a topic is a path.
std::unique_ptr<BrokerClient> makeWebhookClient(const BrokerAddress& address);

}  // namespace vidette
