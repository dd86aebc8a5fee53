#include "vidette/publisher.hpp"

#include <glib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "support/basics.hpp"
#include "util/fail.hpp"

namespace vidette::test {
namespace {

class Mosquitto {
 public:
  explicit Mosquitto(int port) {
    const std::string program = concat(g_getenv("CONDA_PREFIX"), "/sbin/mosquitto");
    const std::string number = concat(port);
    std::array<const char*, 4> words{program.c_str(), "-p", number.c_str(), nullptr};
    if (!g_spawn_async(nullptr, const_cast<char**>(words.data()), nullptr,
                       G_SPAWN_DO_NOT_REAP_CHILD, nullptr, nullptr, &process_, nullptr))
      fail("cannot start ", program);
  }

  ~Mosquitto() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  Mosquitto(const Mosquitto&) = delete;
  Mosquitto& operator=(const Mosquitto&) = delete;

 private:
  GPid process_ = 0;
};

TEST(Publisher, ThreadsLoseNoCountWhileTheBrokerRestarts) {
  const int port = 20000 + getpid() % 1000;
  const TempFolder folder;
  std::optional<Mosquitto> broker(port);
  Publisher publisher(
      {.url = concat("mqtt://127.0.0.1:", port, "/site"), .spool = folder / "spool"});
  publisher.publish({});
  ASSERT_TRUE(publisher.flush(std::chrono::seconds(30)));
  {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 4; ++thread)
      threads.emplace_back([&] {
        for (int i = 0; i < 300; ++i) {
          publisher.publish({.source = "gate", .events = std::vector<Event>(i % 50 == 0 ? 1 : 0)});
          const PublishStatus status = publisher.status();
          EXPECT_EQ(status.sent, status.delivered + status.dropped + status.waiting);
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
      });
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    broker.emplace(port);
  }
  EXPECT_TRUE(publisher.flush(std::chrono::seconds(60)));
  EXPECT_EQ(publisher.status().sent, 1201);
  EXPECT_GT(publisher.status().delivered, 24);
}

}  // namespace
}  // namespace vidette::test
