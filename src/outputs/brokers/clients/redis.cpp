// hiredis speaks the protocol, and libcurl carries it: most builds of hiredis lack TLS.

#include <curl/curl.h>
#include <hiredis/hiredis.h>
#include <poll.h>

#include <array>
#include <deque>

#include "outputs/brokers/broker.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"

namespace vidette {
namespace {

using Reply = Owned<redisReply, freeReplyObject>;

class RedisClient final : public BrokerClient {
 public:
  explicit RedisClient(BrokerAddress address) : address_(std::move(address)) {
    for (const auto& [key, value] : address_.options) {
      if (key != "db" && key != "maxlen")
        fail<UsageError>("Redis has no option '", key,
                         "'; expected db, maxlen, ca, cert, key or client-id");
      if (value.empty() || value.find_first_not_of("0123456789") != std::string::npos)
        fail<UsageError>("the option ", key, " of Redis is not a whole number");
    }
    address_.options.try_emplace("maxlen", "100000");
  }

  void connect(const std::stop_token& stop) override {
    open(stop);
    reader_.reset(redisReaderCreate());
    if (!address_.password.empty())
      call({"AUTH", address_.user.empty() ? "default" : address_.user, address_.password}, stop);
    if (address_.options.contains("db")) call({"SELECT", address_.options.at("db")}, stop);
    call({"PING"}, stop);
  }

  void disconnect() noexcept override {
    connection_.reset();
    unsent_.clear();
    awaited_.clear();
  }

  void send(const std::string& topic, const std::string& source, std::string_view record,
            std::uint64_t ticket) override {
    append({"XADD", topic, "MAXLEN", "~", address_.options.at("maxlen"), "*", "source", source,
            "record", record});
    append({"PUBLISH", topic, record});
    awaited_.insert(awaited_.end(), {ticket, kIgnored});
  }

  void poll(std::chrono::milliseconds time, std::vector<Receipt>& receipts) override {
    transfer(time);
    while (const Reply reply = takeReply()) {
      if (awaited_.empty()) fail("the broker sent an unexpected reply");
      const std::uint64_t ticket = awaited_.front();
      awaited_.pop_front();
      if (ticket == kIgnored) continue;
      // Whatever it refuses for now, it may take once it is mended.
      if (reply->type == REDIS_REPLY_ERROR) fail("the broker says: ", reply->str);
      receipts.push_back({ticket});
    }
  }

 private:
  /// The stream is what counts. A user may have no right to channels.
  static constexpr std::uint64_t kIgnored = 0;

  void open(const std::stop_token& stop) {
    connection_.reset(curl_easy_init());
    CURL* curl = connection_.get();
    const std::string url = (address_.tls ? "https://" : "http://") + address_.hostAndPort();
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(kConnectTimeout.count()));
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason_.data());
    for (const auto& [option, file] : {std::pair(CURLOPT_CAINFO, &address_.caFile),
                                       {CURLOPT_SSLCERT, &address_.certificateFile},
                                       {CURLOPT_SSLKEY, &address_.keyFile}}) {
      if (!file->empty()) curl_easy_setopt(curl, option, file->c_str());
    }
    if (curl_easy_perform(curl) != CURLE_OK || stop.stop_requested()) fail(reason_.data());
    curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &socket_);
  }

  void append(const std::vector<std::string_view>& words) {
    std::vector<const char*> starts;
    std::vector<std::size_t> lengths;
    for (const std::string_view word : words) {
      starts.push_back(word.data());
      lengths.push_back(word.size());
    }
    char* command = nullptr;
    const long long length = redisFormatCommandArgv(&command, static_cast<int>(words.size()),
                                                    starts.data(), lengths.data());
    if (length < 0) throw std::bad_alloc();
    unsent_.append(Owned<char, redisFreeCommand>(command).get(), length);
  }

  void call(const std::vector<std::string_view>& words, const std::stop_token& stop) {
    append(words);
    const auto end = std::chrono::steady_clock::now() + kConnectTimeout;
    Reply reply;
    while (!(reply = takeReply())) {
      if (stop.stop_requested() || std::chrono::steady_clock::now() > end)
        fail("the broker does not answer");
      transfer(std::chrono::milliseconds(50));
    }
    if (reply->type == REDIS_REPLY_ERROR && !std::string_view(reply->str).starts_with("NOPERM"))
      fail("the broker says: ", reply->str);
  }

  void transfer(std::chrono::milliseconds time) {
    std::size_t count = 0;
    while (!unsent_.empty() &&
           moved(curl_easy_send(connection_.get(), unsent_.data(), unsent_.size(), &count)))
      unsent_.erase(0, count);
    pollfd wanted{socket_, static_cast<short>(POLLIN | (unsent_.empty() ? 0 : POLLOUT)), 0};
    ::poll(&wanted, 1, static_cast<int>(time.count()));
    std::array<char, 16384> bytes{};
    if (!moved(curl_easy_recv(connection_.get(), bytes.data(), bytes.size(), &count))) return;
    if (count == 0) fail("the broker closed the connection");
    redisReaderFeed(reader_.get(), bytes.data(), count);
  }

  static bool moved(CURLcode status) {
    if (status != CURLE_OK && status != CURLE_AGAIN)
      fail("the connection broke: ", curl_easy_strerror(status));
    return status == CURLE_OK;
  }

  Reply takeReply() {
    void* reply = nullptr;
    if (redisReaderGetReply(reader_.get(), &reply) != REDIS_OK)
      fail("the server does not speak the Redis protocol: ", reader_->errstr);
    return Reply(static_cast<redisReply*>(reply));
  }

  BrokerAddress address_;
  std::array<char, CURL_ERROR_SIZE> reason_{};
  Owned<CURL, curl_easy_cleanup> connection_;
  curl_socket_t socket_ = CURL_SOCKET_BAD;
  Owned<redisReader, redisReaderFree> reader_;
  std::string unsent_;
  std::deque<std::uint64_t> awaited_;
};

}  // namespace
}  // namespace vidette

vidette::BrokerClient* vidette_broker_v1(const vidette::BrokerAddress* address) {
  return new vidette::RedisClient(*address);
}
