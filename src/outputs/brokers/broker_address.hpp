#pragma once

#include "outputs/brokers/broker.hpp"

namespace vidette {

/// Reads a broker's URL. `topic`, if given, stands in for its path. Throws UsageError.
BrokerAddress brokerAddressOf(const std::string& url, const std::string& topic = "");

/// A rule's destination gets compact messages, unless its URL says otherwise.
std::string urlForRule(const std::string& url);

/// The topic with a name in the place of {source}.
std::string topicFor(const BrokerAddress& address, const std::string& name);

/// Throws if the client's library is missing.
std::unique_ptr<BrokerClient> makeBrokerClient(const BrokerAddress& address);

}  // namespace vidette
