// Learns a box, tracks it on a floor, and takes the first steps of a search for it. See CMakeLists.txt.
#include <scanlore.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

using Vector = std::array<double, 3>;
template <typename T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

constexpr size_t width = 160, height = 120, padded_width = 168;
constexpr double focal = 160, eye_height = 0.6, tilt = -0.7, turn = 0.6;
constexpr Vector half{0.1, 0.06, 0.075}, middle{0.6, 0, 0.075};

void expect(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(what);
}

void call(ScanloreStatus status) { expect(status == SCANLORE_STATUS_OK, scanlore_last_error()); }

Handle<ScanloreModel> learn_box() {
  std::vector<Vector> corners;
  for (int at = 0; at < 8; ++at) corners.push_back({at & 1 ? half[0] : -half[0], at & 2 ? half[1] : -half[1], at & 4 ? half[2] : -half[2]});
  const uint32_t triangles[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
  ScanlorePoints vertices{};
  vertices.xyz = corners.data();
  vertices.count = corners.size();
  vertices.scalar = SCANLORE_SCALAR_F64;
  ScanloreModel* model;
  call(scanlore_model_learn("box", &vertices, triangles, 12, nullptr, &model));
  const Handle<ScanloreModel> learnt(model, scanlore_model_free);
  call(scanlore_model_save(model, "box.model"));
  call(scanlore_model_load("box.model", nullptr, &model));
  return {model, scanlore_model_free};
}

// The depth of the box or the floor at a pixel.
double depth_at(double column, double row) {
  const double right = (column - width / 2.0) / focal, down = (row - height / 2.0) / focal;
  const Vector ray{std::cos(tilt) + down * std::sin(tilt), -right, std::sin(tilt) - down * std::cos(tilt)};
  const auto turned = [](Vector v) { return Vector{std::cos(turn) * v[0] + std::sin(turn) * v[1], std::cos(turn) * v[1] - std::sin(turn) * v[0], v[2]}; };
  const Vector from = turned({-middle[0], -middle[1], eye_height - middle[2]}), along = turned(ray);
  double near = 0, far = -eye_height / ray[2];
  for (int axis = 0; axis < 3; ++axis) {
    const double a = (-half[axis] - from[axis]) / along[axis], b = (half[axis] - from[axis]) / along[axis];
    near = std::max(near, std::min(a, b));
    far = std::min(far, std::max(a, b));
  }
  return near < far ? near : -eye_height / ray[2];
}

void track(const ScanloreModel* model, ScanloreFrame frame) {
  ScanloreTracker* tracker;
  call(scanlore_tracker_new(&model, 1, R"({"particles": 64})", &tracker));
  const Handle<ScanloreTracker> owner(tracker, scanlore_tracker_free);
  const ScanloreEstimate* estimates;
  size_t count;
  for (frame.time = 0; frame.time < 0.05; frame.time += 0.03) call(scanlore_track(tracker, &frame, &estimates, &count));
  expect(count > 0 && estimates[0].state == SCANLORE_STATE_FOUND, "the box is not found");
  const double* pose = estimates[0].camera_from_object;
  const double distance = std::hypot(pose[3], pose[7], pose[11]);
  std::cout << "the box is " << distance << " m away\n";
  expect(std::abs(distance - std::hypot(middle[0], eye_height - middle[2])) < 0.01, "its pose is wrong");

  frame.depth_stride = width;
  expect(scanlore_locate(tracker, &frame, &estimates, &count) == SCANLORE_STATUS_ARGUMENT && count == 0, "rows overlap");
}

void search(const ScanloreModel* model, const ScanloreFrame& frame) {
  ScanloreSearch* search;
  call(scanlore_search_new(model, nullptr, R"({"robot": {"camera_height": 0.6}, "sector": {"range": 1.5}})", &search));
  const Handle<ScanloreSearch> owner(search, scanlore_search_free);
  const ScanloreStance stance{{0, 0}, 0, 0, tilt};
  ScanloreAction action;
  call(scanlore_search_step(search, SCANLORE_EVENT_FRAME, &frame, &stance, &action));
  expect(action.order == SCANLORE_ORDER_MOVE || action.order == SCANLORE_ORDER_FOUND, "it should see or seek the box");
  // A robot would drive to action.goal and send the next frame. This one's camera has stopped.
  while (action.order == SCANLORE_ORDER_MOVE || action.order == SCANLORE_ORDER_LOOK) {
    call(scanlore_search_step(search, SCANLORE_EVENT_NO_FRAME, nullptr, nullptr, &action));
  }
  std::cout << (action.order == SCANLORE_ORDER_GAVE_UP ? action.reason : "found") << '\n';
}

}  // namespace

int main() try {
  // With padded rows, as a cv::Mat may have: pass its data and its step.
  std::vector<uint16_t> millimetres(padded_width * height);
  for (size_t at = 0; at < millimetres.size(); ++at) millimetres[at] = std::lround(1000 * depth_at(at % padded_width, at / padded_width));
  ScanloreFrame frame{};
  frame.width = width;
  frame.height = height;
  frame.focal[0] = frame.focal[1] = focal;
  frame.centre[0] = width / 2.0;
  frame.centre[1] = height / 2.0;
  frame.depth = millimetres.data();
  frame.depth_stride = padded_width * sizeof(uint16_t);
  frame.depth_scalar = SCANLORE_SCALAR_U16;

  const auto model = learn_box();
  track(model.get(), frame);
  search(model.get(), frame);
  call(scanlore_set_threads(0));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
