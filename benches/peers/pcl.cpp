// PCL on one KITTI scan: normals from 16 neighbours, then one region growing.
// Usage: peer-pcl SCAN.bin THREADS. Prints the median milliseconds of the two.
#include <pcl/features/normal_3d_omp.h>
#include <pcl/point_types.h>
#include <pcl/search/kdtree.h>
#include <pcl/segmentation/region_growing.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>

using Point = pcl::PointXYZ;

template <typename Work>
static double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

static double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  auto cloud = pcl::make_shared<pcl::PointCloud<Point>>();
  std::ifstream file(arguments[1], std::ios::binary);
  for (float row[4]; file.read(reinterpret_cast<char*>(row), sizeof row);) cloud->push_back({row[0], row[1], row[2]});

  std::vector<double> normals_times, growing_times;
  for (int run = 0; run < 5; ++run) {
    auto tree = pcl::make_shared<pcl::search::KdTree<Point>>();
    auto normals = pcl::make_shared<pcl::PointCloud<pcl::Normal>>();
    normals_times.push_back(milliseconds([&] {
      pcl::NormalEstimationOMP<Point, pcl::Normal> estimation(std::stoi(arguments[2]));
      estimation.setSearchMethod(tree);
      estimation.setInputCloud(cloud);
      estimation.setKSearch(16);
      estimation.compute(*normals);
    }));
    growing_times.push_back(milliseconds([&] {
      pcl::RegionGrowing<Point, pcl::Normal> growing;
      growing.setSearchMethod(tree);
      growing.setNumberOfNeighbours(16);
      growing.setInputCloud(cloud);
      growing.setInputNormals(normals);
      growing.setSmoothnessThreshold(0.15f);
      growing.setCurvatureThreshold(1.0f);
      std::vector<pcl::PointIndices> segments;
      growing.extract(segments);
    }));
  }
  std::cout << median(normals_times) << ' ' << median(growing_times) << '\n';
}
