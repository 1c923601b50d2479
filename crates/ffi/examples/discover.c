// Discovers the posts of a yard, names their class, and finds them again.
// cc discover.c $(pkg-config --cflags --libs scanlore) -lm
#include <math.h>
#include <scanlore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                       \
  if (!(condition)) {                                                                           \
    fprintf(stderr, "line %d: %s; %s\n", __LINE__, #condition, scanlore_last_error());          \
    exit(1);                                                                                    \
  }
#define CALL(call) EXPECT((call) == SCANLORE_STATUS_OK)

// Laid out as a pcl::PointXYZINormal is.
typedef struct {
  float x, y, z, gap, normal[4], intensity, rest[3];
} Point;

enum { GROUND = 60 * 40, POSTS = 4, POST = 8 * 40, COUNT = GROUND + POSTS * POST };

static void make_yard(Point *points) {
  for (int at = 0; at < GROUND; at++) points[at] = (Point){.x = 0.25f * (at % 60), .y = 0.25f * (at / 60), .z = 1};
  for (int at = 0; at < POSTS * POST; at++) {
    float angle = 0.785f * (at % 8), x = 3 + 3 * (at / POST), z = 1.05f + 0.1f * (at % POST / 8);
    points[GROUND + at] = (Point){.x = x + 0.12f * cosf(angle), .y = 5 + 0.12f * sinf(angle), .z = z, .intensity = 1};
  }
}

int main(void) {
  static Point points[COUNT];
  static uint32_t classes[COUNT], instances[COUNT], again[COUNT];
  make_yard(points);
  ScanlorePoints cloud = {.xyz = &points->x, .count = COUNT, .stride = sizeof(Point)};
  cloud.intensity = &points->intensity;
  cloud.intensity_stride = sizeof(Point);

  CALL(scanlore_normals(&cloud, 16, points->normal, COUNT, sizeof(Point)));
  EXPECT(points[100].normal[2] > 0.999f && fabsf(points[COUNT - 100].normal[2]) < 0.2f);

  ScanloreDiscovery *discovery;
  ScanloreCatalogue *catalogue;
  CALL(scanlore_discover(&cloud, 1, "{\"classes\": 2}", &discovery));
  CALL(scanlore_discovery_labels(discovery, 0, classes, instances, COUNT));
  CALL(scanlore_discovery_catalogue(discovery, &catalogue));
  EXPECT(scanlore_discovery_labels(discovery, 0, classes, instances, COUNT - 1) == SCANLORE_STATUS_ARGUMENT);
  scanlore_discovery_free(discovery);
  EXPECT(classes[0] == 1 && classes[COUNT - 1] == 2 && instances[COUNT - 1] != instances[COUNT - 1 - POST]);

  CALL(scanlore_catalogue_name(catalogue, 1, "post", false));
  CALL(scanlore_catalogue_save(catalogue, "yard.json"));
  scanlore_catalogue_free(catalogue);
  CALL(scanlore_catalogue_load("yard.json", &catalogue));
  ScanloreClass post;
  CALL(scanlore_catalogue_class(catalogue, scanlore_catalogue_count(catalogue) - 1, &post));
  printf("%zu of \"%s\", %.1f m tall\n", post.instances, post.name, post.size[2]);
  EXPECT(post.instances == POSTS && strcmp(post.name, "post") == 0);

  ScanloreClassifier *classifier;
  CALL(scanlore_classifier_new(catalogue, &classifier));
  scanlore_catalogue_free(catalogue);
  CALL(scanlore_classify(classifier, &cloud, again, instances, COUNT));
  EXPECT(memcmp(classes, again, sizeof classes) == 0);

  // A mistake gives a status and a message, and no handle.
  EXPECT(scanlore_classify(classifier, NULL, again, instances, COUNT) == SCANLORE_STATUS_ARGUMENT);
  EXPECT(scanlore_catalogue_load("absent.json", &catalogue) == SCANLORE_STATUS_FILE && catalogue == NULL);
  EXPECT(scanlore_discover(&cloud, 1, "{\"clases\": 2}", &discovery) == SCANLORE_STATUS_INPUT);
  EXPECT(strstr(scanlore_last_error(), "clases") != NULL);
  cloud.stride = 8;
  EXPECT(scanlore_normals(&cloud, 16, points->normal, COUNT, sizeof(Point)) == SCANLORE_STATUS_ARGUMENT);
  cloud.stride = SIZE_MAX / 2;
  EXPECT(scanlore_classify(classifier, &cloud, again, instances, COUNT) == SCANLORE_STATUS_ARGUMENT);

  scanlore_classifier_free(classifier);
  CALL(scanlore_set_threads(0));
  return 0;
}
