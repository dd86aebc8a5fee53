#include "outputs/brokers/webhook.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <deque>

#include "outputs/brokers/webhook_request.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/retry.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

class WebhookClient final : public BrokerClient {
 public:
  explicit WebhookClient(BrokerAddress address) : address_(std::move(address)) {}
  ~WebhookClient() override { endTransfer(); }
  WebhookClient(const WebhookClient&) = delete;
  WebhookClient& operator=(const WebhookClient&) = delete;

  void connect(const std::stop_token& stop) override {
    if (!sleepUntil(stop, notBefore_)) fail("stopped");
  }

  void disconnect() noexcept override {
    endTransfer();
    waiting_.clear();
    up_ = false;
  }

  void send(const std::string& topic, const std::string& /*source*/, std::string_view record,
            std::uint64_t ticket) override {
    waiting_.push_back({topic, std::string(record), ticket});
  }

  void poll(std::chrono::milliseconds time, std::vector<Receipt>& receipts) override {
    if (waiting_.empty()) return;
    if (!transfer_) startTransfer();
    int count = 0;
    curl_multi_poll(connections_.get(), nullptr, 0, static_cast<int>(time.count()), nullptr);
    curl_multi_perform(connections_.get(), &count);
    const CURLMsg* done = curl_multi_info_read(connections_.get(), &count);
    if (done == nullptr) return;
    if (done->data.result != CURLE_OK) fail(curl_easy_strerror(done->data.result));
    long status = 0;
    curl_off_t pauseSeconds = 0;
    curl_easy_getinfo(transfer_.get(), CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer_.get(), CURLINFO_RETRY_AFTER, &pauseSeconds);
    endTransfer();
    notBefore_ = std::chrono::steady_clock::now() +
                 std::chrono::seconds(std::min<curl_off_t>(pauseSeconds, 300));
    judge(status, receipts);
  }

  bool isUp() const override { return up_; }

 private:
  struct Post {
    std::string path;
    std::string message;
    std::uint64_t ticket;
    bool mayAttach = true;
  };

  static std::size_t keepAnswer(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    constexpr std::size_t kKept = 200;
    std::string& answer = static_cast<WebhookClient*>(self)->answer_;
    answer.append(bytes, std::min(count, kKept - answer.size()));
    return count;
  }

  void startTransfer() {
    const Post& post = waiting_.front();
    request_ = webhookRequestFor(address_, post.path, post.message, post.mayAttach);
    answer_.clear();
    headers_.reset(curl_slist_append(nullptr, "Expect:"));
    for (const std::string& header : request_.headers)
      curl_slist_append(headers_.get(), header.c_str());
    transfer_.reset(curl_easy_init());
    CURL* curl = transfer_.get();
    const auto set = [&](CURLoption option, const std::string& text) {
      if (!text.empty()) curl_easy_setopt(curl, option, text.c_str());
    };
    set(CURLOPT_URL, request_.url);
    set(CURLOPT_USERAGENT, "Vidette/" VIDETTE_VERSION);
    set(CURLOPT_USERNAME, address_.user);
    set(CURLOPT_PASSWORD, address_.password);
    set(CURLOPT_CAINFO, address_.caFile);
    set(CURLOPT_SSLCERT, address_.certificateFile);
    set(CURLOPT_SSLKEY, address_.keyFile);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request_.body.data());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request_.body.size()));
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keepAnswer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    curl_multi_add_handle(connections_.get(), curl);
  }

  void endTransfer() {
    if (transfer_) curl_multi_remove_handle(connections_.get(), transfer_.get());
    transfer_.reset();
  }

  void judge(long status, std::vector<Receipt>& receipts) {
    constexpr int kMostRefusals = 5;
    Post& post = waiting_.front();
    std::erase_if(answer_, [](unsigned char letter) { return letter < ' '; });
    const std::string problem =
        concat("the receiver answers ", status,
               answer_.empty() || answer_.starts_with('<') ? "" : ": " + validUtf8(answer_));
    // These are about the message. Any other, such as a wrong login, can be put right.
    const bool refused = status == 400 || status == 413 || status == 415 || status == 422;
    if (refused && request_.attaches) {
      post.mayAttach = false;  // An ntfy server may take no pictures.
      return;
    }
    refusals_ = refused ? refusals_ + 1 : 0;
    if (status / 100 != 2 && refusals_ < kMostRefusals) fail(problem);
    receipts.push_back({post.ticket, refused ? problem : ""});
    waiting_.pop_front();
    refusals_ = 0;
    up_ = true;
  }

  BrokerAddress address_;
  std::deque<Post> waiting_;
  WebhookRequest request_;
  std::string answer_;
  int refusals_ = 0;  ///< Of the oldest message.
  bool up_ = true;
  std::chrono::steady_clock::time_point notBefore_;
  Owned<CURLM, curl_multi_cleanup> connections_{curl_multi_init()};
  Owned<curl_slist, curl_slist_free_all> headers_;
  Owned<CURL, curl_easy_cleanup> transfer_;
};

}  // namespace

std::unique_ptr<BrokerClient> makeWebhookClient(const BrokerAddress& address) {
  return std::make_unique<WebhookClient>(address);
}

}  // namespace vidette
