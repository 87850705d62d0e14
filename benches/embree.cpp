// The Embree side of the benchmarks. It takes one command a line on standard input, and answers each with a line.
//
//   build VERTICES TRIANGLES   seconds, and bytes of hierarchy and mesh together
//   shape VERTICES TRIANGLES   the same, and it is kept to be placed
//   place INSTANCES            the same for a scene of those. Each is its shape's number and a 3 x 4 matrix, by rows
//   first RAYS | any RAYS      seconds, and how many rays hit
//
// The files hold raw 32-bit words. A ray is its origin, its direction and its greatest t.
// With --processor-time, seconds are those in which this process ran.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define CONTEXT_AND(ray) ray
#else
#include <embree3/rtcore.h>
#define CONTEXT_AND(ray) &context, ray
#endif

#include <atomic>
#include <chrono>
#include <cstring>
#include <ctime>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace {

std::atomic<long> bytes{0};

bool by_processor = false;

double now() {
  if (by_processor) return double(std::clock()) / CLOCKS_PER_SEC;
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::vector<float> words(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  std::vector<float> all(file.tellg() / sizeof(float));
  file.seekg(0).read(reinterpret_cast<char*>(all.data()), all.size() * sizeof(float));
  return all;
}

void fill(RTCGeometry geometry, RTCBufferType type, RTCFormat format, const std::string& path) {
  std::vector<float> all = words(path);
  std::memcpy(rtcSetNewGeometryBuffer(geometry, type, 0, format, 12, all.size() / 3), all.data(), 4 * all.size());
}

void attach(RTCScene scene, RTCGeometry geometry) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
}

void trace(RTCScene scene, const std::vector<float>& rays, bool any) {
#if RTC_VERSION_MAJOR < 4
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
#endif
  long hits = 0;
  double started = now();
  for (const float* ray = rays.data(); ray < rays.data() + rays.size(); ray += 7) {
    RTCRayHit query;
    query.ray = {ray[0], ray[1], ray[2], 0, ray[3], ray[4], ray[5], 0, ray[6], ~0u, 0, 0};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    any ? rtcOccluded1(scene, CONTEXT_AND(&query.ray)) : rtcIntersect1(scene, CONTEXT_AND(&query));
    hits += query.ray.tfar < ray[6];
  }
  std::cout << now() - started << ' ' << hits << std::endl;
}

}  // namespace

int main(int count, char** arguments) {
  by_processor = count > 1 && std::string(arguments[1]) == "--processor-time";
  RTCDevice device = rtcNewDevice("threads=1");
  rtcSetDeviceMemoryMonitorFunction(device, [](void*, ssize_t change, bool) { return bytes += change, true; }, nullptr);
  RTCScene scene = nullptr;
  std::vector<RTCScene> shapes;
  for (std::string command, path; std::cin >> command >> path;) {
    if (command == "first" || command == "any") {
      trace(scene, words(path), command == "any");
      continue;
    }
    if (scene) rtcReleaseScene(scene);
    scene = rtcNewScene(device);
    if (command == "place") {
      std::vector<float> instances = words(path);
      for (const float* instance = instances.data(); instance < instances.data() + instances.size(); instance += 13) {
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(geometry, shapes.at(instance[0]));
        rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, instance + 1);
        attach(scene, geometry);
      }
    } else {
      RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
      fill(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, path);
      std::cin >> path;
      fill(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, path);
      attach(scene, geometry);
    }
    if (command == "shape") {
      rtcRetainScene(scene);
      shapes.push_back(scene);
    }
    double started = now();
    rtcCommitScene(scene);
    std::cout << now() - started << ' ' << bytes << std::endl;
  }
}
