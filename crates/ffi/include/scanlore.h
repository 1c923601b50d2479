// Scanlore for C and C++. cbindgen generates this file; docs/c.md has the rules for errors, ownership and threads.
// Lengths are metres, angles are radians, and a pose is a 4x4 matrix row by row.

#ifndef SCANLORE_H
#define SCANLORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended. Unless it is OK, `scanlore_last_error` says why.
typedef enum ScanloreStatus {
  // It worked.
  SCANLORE_STATUS_OK,
  // A pointer is null or misaligned, or a size, index or constant is out of range.
  SCANLORE_STATUS_ARGUMENT,
  // The system could not open, read or write a file.
  SCANLORE_STATUS_FILE,
  // The data or the settings cannot be used.
  SCANLORE_STATUS_INPUT,
  // A fault in the library. Free the handles that the call was given.
  SCANLORE_STATUS_INTERNAL,
} ScanloreStatus;

// What the robot should do. The last three end the search.
typedef enum ScanloreOrder {
  // Stay, and take a frame.
  SCANLORE_ORDER_LOOK,
  // Drive straight through `via` to `goal`, and then take a frame.
  SCANLORE_ORDER_MOVE,
  // The object is in the last frame.
  SCANLORE_ORDER_FOUND,
  // No view is left in which it is likely to show.
  SCANLORE_ORDER_ABSENT,
  // It could not go on.
  SCANLORE_ORDER_GAVE_UP,
} ScanloreOrder;

// How an instance stands.
typedef enum ScanloreState {
  // It is seen in this frame, and is probably the object.
  SCANLORE_STATE_FOUND,
  // Something is seen that may be it, or that fits it in several poses.
  SCANLORE_STATE_TENTATIVE,
  // It was found before, and is not seen now.
  SCANLORE_STATE_LOST,
} ScanloreState;

// The type of a coordinate or a depth.
typedef enum ScanloreScalar {
  // `float`.
  SCANLORE_SCALAR_F32,
  // `double`, for coordinates.
  SCANLORE_SCALAR_F64,
  // `uint16_t`, for depths.
  SCANLORE_SCALAR_U16,
} ScanloreScalar;

// The bytes of a colour pixel. A `cv::Mat` has BGR.
typedef enum ScanloreChannels {
  SCANLORE_CHANNELS_BGR,
  SCANLORE_CHANNELS_RGB,
  SCANLORE_CHANNELS_BGRA,
  SCANLORE_CHANNELS_RGBA,
  SCANLORE_CHANNELS_GREY,
} ScanloreChannels;

// What the robot has to tell.
typedef enum ScanloreEvent {
  // It stands still, at the start or after a motion, and has taken a frame.
  SCANLORE_EVENT_FRAME,
  // It refused the motion, or could not finish it.
  SCANLORE_EVENT_MOTION_FAILED,
  // The camera gave no frame in time.
  SCANLORE_EVENT_NO_FRAME,
} ScanloreEvent;

// Classes, with all that is needed to find them again.
typedef struct ScanloreCatalogue ScanloreCatalogue;

// Labels one cloud after another with the classes of a catalogue.
typedef struct ScanloreClassifier ScanloreClassifier;

// The result of discovery.
typedef struct ScanloreDiscovery ScanloreDiscovery;

// What is known of one object.
typedef struct ScanloreModel ScanloreModel;

// One search for one object.
typedef struct ScanloreSearch ScanloreSearch;

// Finds objects in frames, and follows them.
typedef struct ScanloreTracker ScanloreTracker;

// One class of a catalogue.
typedef struct ScanloreClass {
  // Its place in the ranking, from 1, which is its label in discovery.
  uint32_t rank;
  // Its label from a classifier: the rank of the first class of its name, or 0 if it is hidden.
  uint32_t id;
  // Its name, which may be empty. It lasts until the class is named again or the catalogue is freed.
  const char *name;
  // The number of objects that had a part in it.
  size_t instances;
  // The number of points that it had.
  size_t points;
  // From 0 to 1.
  float plausibility;
  // A typical member's length, width and height.
  float size[3];
} ScanloreClass;

// Points in any layout, in metres with z up. Start from all zeros.
typedef struct ScanlorePoints {
  // The first point's x, which y and z follow.
  const void *xyz;
  // The number of points.
  size_t count;
  // The bytes from one point to the next, or 0 if there is no gap.
  size_t stride;
  // A `ScanloreScalar`.
  uint32_t scalar;
  // The first point's intensity on any scale, or null.
  const float *intensity;
  // The bytes from one intensity to the next, or 0 if there is no gap.
  size_t intensity_stride;
  // The sensor's x, y and z, or null.
  const double *sensor;
} ScanlorePoints;

// Colour and depth of the same size, pixel for pixel, without distortion. Start from all zeros.
typedef struct ScanloreFrame {
  // The pixels of a row.
  size_t width;
  // The rows.
  size_t height;
  // fx and fy, in pixels.
  float focal[2];
  // cx and cy, in pixels.
  float centre[2];
  // The depths. Zeros, and values that are not finite, are holes.
  const void *depth;
  // The bytes from one row of them to the next, or 0 if there is no gap.
  size_t depth_stride;
  // A `ScanloreScalar`: F32 in metres, or U16.
  uint32_t depth_scalar;
  // For U16, the metres in one count, or 0 for millimetres.
  float depth_scale;
  // The colours, or null.
  const uint8_t *colour;
  // The bytes from one row of them to the next, or 0 if there is no gap.
  size_t colour_stride;
  // A `ScanloreChannels`.
  uint32_t channels;
  // In seconds, on any clock.
  double time;
  // The odometry as 16 numbers, or null.
  const double *camera_from_world;
} ScanloreFrame;

// Where a base stands and where its head looks, in the odometry's frame. z is up, and the floor is at 0.
typedef struct ScanloreStance {
  // The x and y of the base's middle.
  double position[2];
  // From x to the base's front, anticlockwise.
  double heading;
  // From the base's front to the camera's axis, anticlockwise.
  double pan;
  // Of the camera's axis above the horizon.
  double tilt;
} ScanloreStance;

// An order, with the fields that belong to it. The others are zero. Its pointers last until the next step.
typedef struct ScanloreAction {
  // What to do.
  enum ScanloreOrder order;
  // MOVE: the x and y of each corner before the goal.
  const double *via;
  // MOVE: the number of those corners.
  size_t via_count;
  // MOVE: where to stand and look.
  struct ScanloreStance goal;
  // FOUND: the pose in the last frame.
  double camera_from_object[16];
  // FOUND: the pose in the odometry's frame.
  double world_from_object[16];
  // FOUND: that it is the object.
  float probability;
  // ABSENT: the share of the sector that no view has reached.
  float unseen;
  // GAVE_UP: why.
  const char *reason;
} ScanloreAction;

// One instance of an object.
typedef struct ScanloreEstimate {
  // The place of its model, from 0.
  size_t object;
  // Its number, which a tracker keeps from frame to frame.
  uint32_t id;
  // How it stands.
  enum ScanloreState state;
  // That it is the object, at about this pose.
  float probability;
  // Its pose.
  double camera_from_object[16];
  // Of x, y and z and the turns about them, along the camera's axes.
  float covariance[36];
} ScanloreEstimate;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Reads a `catalogue.json`.
enum ScanloreStatus scanlore_catalogue_load(const char *path, struct ScanloreCatalogue **out);

// Writes it whole or not at all, in the place of any file of that name.
enum ScanloreStatus scanlore_catalogue_save(const struct ScanloreCatalogue *catalogue, const char *path);

// The number of its classes, or 0 for null.
size_t scanlore_catalogue_count(const struct ScanloreCatalogue *catalogue);

// Describes the class at `index`, from 0.
enum ScanloreStatus scanlore_catalogue_class(const struct ScanloreCatalogue *catalogue,
                                             size_t index,
                                             struct ScanloreClass *out);

// Names the class at `index`, and hides it or not. Classes with one name merge.
enum ScanloreStatus scanlore_catalogue_name(struct ScanloreCatalogue *catalogue,
                                            size_t index,
                                            const char *name,
                                            bool hidden);

// Frees it.
void scanlore_catalogue_free(struct ScanloreCatalogue *catalogue);

// Finds the classes that `count` clouds share. `settings` is null, or JSON such as `{"classes": 30}`.
enum ScanloreStatus scanlore_discover(const struct ScanlorePoints *clouds,
                                      size_t count,
                                      const char *settings,
                                      struct ScanloreDiscovery **out);

// Copies the class and the instance of each of the `count` points of one cloud. 0 is none.
enum ScanloreStatus scanlore_discovery_labels(const struct ScanloreDiscovery *discovery,
                                              size_t cloud,
                                              uint32_t *classes,
                                              uint32_t *instances,
                                              size_t count);

// Makes a catalogue of the classes that were found. It outlives the discovery.
enum ScanloreStatus scanlore_discovery_catalogue(const struct ScanloreDiscovery *discovery,
                                                 struct ScanloreCatalogue **out);

// Frees it. Null is allowed, as for every handle.
void scanlore_discovery_free(struct ScanloreDiscovery *discovery);

// Makes a classifier with its own copy of a catalogue.
enum ScanloreStatus scanlore_classifier_new(const struct ScanloreCatalogue *catalogue, struct ScanloreClassifier **out);

// Writes the class and the instance of each of the `count` points.
enum ScanloreStatus scanlore_classify(struct ScanloreClassifier *classifier,
                                      const struct ScanlorePoints *points,
                                      uint32_t *classes,
                                      uint32_t *instances,
                                      size_t count);

// Frees it.
void scanlore_classifier_free(struct ScanloreClassifier *classifier);

// Reads a model, or learns one from a .ply, .obj or .stl file in `units`: "m", "cm", "mm", "ft" or "us-ft", or null for "m".
enum ScanloreStatus scanlore_model_load(const char *path,
                                        const char *units,
                                        struct ScanloreModel **out);

// Learns a mesh. `triangles` has three indices for each of `triangle_count`. `colours` is null, or has a byte of red,
// green and blue for each vertex.
enum ScanloreStatus scanlore_model_learn(const char *name,
                                         const struct ScanlorePoints *vertices,
                                         const uint32_t *triangles,
                                         size_t triangle_count,
                                         const uint8_t *colours,
                                         struct ScanloreModel **out);

// Writes it whole or not at all, in the place of any file of that name.
enum ScanloreStatus scanlore_model_save(const struct ScanloreModel *model, const char *path);

// Frees it. Trackers and searches have their own copies.
void scanlore_model_free(struct ScanloreModel *model);

// Writes each point's upward unit normal, from its `k` nearest points, itself included. One that is not finite gets NaN.
//
// `normals` has room for `count` of them, which must be that of the points, as three floats every `stride` bytes, or
// every 12 if that is 0. It may lie among the points, as in a `pcl::PointNormal`.
enum ScanloreStatus scanlore_normals(const struct ScanlorePoints *points,
                                     size_t k,
                                     float *normals,
                                     size_t count,
                                     size_t stride);

// Makes a search. `settings` is as for a tracker; `search` is null, or JSON such as
// `{"robot": {"radius": 0.25, "camera_height": 1.2}, "sector": {"range": 3}, "max_views": 40}`.
enum ScanloreStatus scanlore_search_new(const struct ScanloreModel *model,
                                        const char *settings,
                                        const char *search,
                                        struct ScanloreSearch **out);

// Takes a `ScanloreEvent`, and says what to do. Only FRAME, which comes first, needs `frame` and `stance`.
enum ScanloreStatus scanlore_search_step(struct ScanloreSearch *search,
                                         uint32_t event,
                                         const struct ScanloreFrame *frame,
                                         const struct ScanloreStance *stance,
                                         struct ScanloreAction *out);

// Frees it.
void scanlore_search_free(struct ScanloreSearch *search);

// Why this thread's last failed call failed, in UTF-8. It is never null, and lasts until the thread's next failure.
const char *scanlore_last_error(void);

// The library's version, such as "0.1.0".
const char *scanlore_version(void);

// Sets the number of threads for later calls, with 0 for one a core, and ends the present ones.
// So call it last, too, before unloading the library or checking for leaks.
enum ScanloreStatus scanlore_set_threads(size_t count);

// Makes a tracker for `count` models. `settings` is null, or JSON such as `{"frame_budget": 25}`.
enum ScanloreStatus scanlore_tracker_new(const struct ScanloreModel *const *models,
                                         size_t count,
                                         const char *settings,
                                         struct ScanloreTracker **out);

// Takes the next frame. The estimates belong to the tracker, and last until its next call. A refused frame changes nothing.
enum ScanloreStatus scanlore_track(struct ScanloreTracker *tracker,
                                   const struct ScanloreFrame *frame,
                                   const struct ScanloreEstimate **estimates,
                                   size_t *count);

// The same for a frame on its own. What is being tracked is neither used nor changed.
enum ScanloreStatus scanlore_locate(struct ScanloreTracker *tracker,
                                    const struct ScanloreFrame *frame,
                                    const struct ScanloreEstimate **estimates,
                                    size_t *count);

// Forgets what is being tracked, for a new sequence.
enum ScanloreStatus scanlore_tracker_reset(struct ScanloreTracker *tracker);

// Frees it.
void scanlore_tracker_free(struct ScanloreTracker *tracker);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SCANLORE_H */
