#pragma once

#include "outputs/brokers/broker.hpp"

namespace vidette {

/// Reads a broker's URL. `topic`, if given, stands in for its path. Throws UsageError.
BrokerAddress brokerAddressOf(const std::string& url, const std::string& topic = "");

/// The topic of one source's records.
std::string topicFor(const BrokerAddress& address, const std::string& source);

/// Throws if the client's library is missing.
std::unique_ptr<BrokerClient> makeBrokerClient(const BrokerAddress& address);

}  // namespace vidette
