// PCL reading one PCD or PLY file with all its fields. Usage: peer-pcl_read FILE. Prints the least milliseconds of three.
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>

#include <chrono>
#include <iostream>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const std::string path = arguments[1];
  double least = 1e300;
  for (int run = 0; run < 3; ++run) {
    pcl::PCLPointCloud2 cloud;
    const auto start = std::chrono::steady_clock::now();
    const bool is_ply = path.substr(path.size() - 3) == "ply";
    if ((is_ply ? pcl::io::loadPLYFile(path, cloud) : pcl::io::loadPCDFile(path, cloud)) < 0) return 1;
    least = std::min(least, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    if (least > 1000) break;
  }
  std::cout << least << '\n';
}
