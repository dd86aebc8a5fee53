// Draws the machine's load, and serves the picture as an RTSP stream.

#include <cairo.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <iostream>
#include <thread>
#include <vidette/monitor.hpp>
#include <vidette/rtsp_server.hpp>

namespace {

constexpr int kWidth = 960;
constexpr int kHeight = 540;
constexpr int kColumns = 2;
constexpr std::size_t kHistory = 120;

struct Chart {
  std::string title;
  const char* unit;
  double top;  ///< The least that the scale reaches.
  std::deque<std::optional<double>> values{};

  void add(std::optional<double> value) {
    values.push_back(value);
    if (values.size() > kHistory) values.pop_front();
    top = std::max(top, value.value_or(0));
  }

  void draw(cairo_t* pen, double width, double height) const {
    cairo_set_source_rgb(pen, 0.12, 0.14, 0.18);
    cairo_rectangle(pen, 0, 0, width, height);
    cairo_fill(pen);
    cairo_set_source_rgb(pen, 0.3, 0.75, 0.95);
    const double step = width / kHistory;
    double x = width - step * static_cast<double>(values.size());
    for (const std::optional<double>& value : values) {
      cairo_rectangle(pen, x, height, step, -(height - 50) * value.value_or(0) / top);
      x += step;
    }
    cairo_fill(pen);
    const std::optional<double> now = values.back();
    const std::string text = now ? std::to_string(std::lround(*now)) + unit : "not available";
    cairo_set_source_rgb(pen, 0.92, 0.94, 0.97);
    cairo_set_font_size(pen, 24);
    cairo_move_to(pen, 14, 34);
    cairo_show_text(pen, (title + ": " + text).c_str());
  }
};

void record(const vidette::ResourceReading& now, std::vector<Chart>& charts) {
  const vidette::GpuReading gpu = now.gpus.empty() ? vidette::GpuReading{} : now.gpus.front();
  std::optional<double> memory;
  if (now.memoryAvailableBytes && now.memoryTotalBytes)
    memory = 100 * (1 - *now.memoryAvailableBytes / *now.memoryTotalBytes);
  charts[0].add(now.cpuPercent);
  charts[1].add(memory);
  charts[2].add(gpu.busyPercent);
  charts[3].add(now.powerWatts ? now.powerWatts : gpu.powerWatts);
}

void draw(const std::vector<Chart>& charts, cairo_surface_t* surface) {
  constexpr double kGap = 16;
  constexpr double kCellWidth = (kWidth - kGap) / kColumns;
  constexpr double kCellHeight = (kHeight - kGap) / 2;
  cairo_t* pen = cairo_create(surface);
  cairo_set_source_rgb(pen, 0.05, 0.06, 0.08);
  cairo_paint(pen);
  for (std::size_t i = 0; i < charts.size(); ++i) {
    const auto [row, column] = std::div(static_cast<int>(i), kColumns);
    cairo_identity_matrix(pen);
    cairo_translate(pen, kGap + column * kCellWidth, kGap + row * kCellHeight);
    charts[i].draw(pen, kCellWidth - kGap, kCellHeight - kGap);
  }
  cairo_destroy(pen);
  cairo_surface_flush(surface);
}

}  // namespace

int main(int count, char** arguments) try {
  vidette::RtspServer server(count > 1 ? arguments[1] : "8554");
  std::cout << server.url("dashboard") << "\n" << std::flush;
  vidette::ResourceMonitor monitor;
  std::vector<Chart> charts{
      {"CPU", "%", 100}, {"Memory", "%", 100}, {"GPU", "%", 100}, {"Power", " W", 10}};
  cairo_surface_t* surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, kWidth, kHeight);
  for (;;) {
    record(monitor.read(), charts);
    draw(charts, surface);
    // More frames than readings, so that a player starts soon.
    for (int frame = 0; frame < 5; ++frame) {
      server.push("dashboard", {.pixels = cairo_image_surface_get_data(surface),
                                .size = {kWidth, kHeight},
                                .format = vidette::Picture::Format::Bgrx});
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
