// OpenSubdiv's side of benches/subdivision.rs, which builds and runs it: opensubdiv CAGE.obj LEVELS
//
// Prints the best seconds of the cold path and of two warm paths, and the peak bytes of the cold path.

#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/stencilTableFactory.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

using namespace OpenSubdiv;

// Stencils are fastest on four floats, and the refiner on three.
template <int N> struct Point {
    float c[N];
    void Clear() { std::fill(c, c + N, 0.0f); }
    void AddWithWeight(const Point &other, float weight) {
        for (int k = 0; k < N; ++k) c[k] += weight * other.c[k];
    }
};

// Left to itself, the compiler does not always put the four in one register.
template <> struct Point<4> {
    typedef float Vector __attribute__((vector_size(16)));
    Vector c;
    void Clear() { c = Vector{}; }
    void AddWithWeight(const Point &other, float weight) { c += weight * other.c; }
};

struct Cage {
    std::vector<Point<3>> points;
    std::vector<int> sizes, corners, creases;
    std::vector<float> sharpness;
};

static Cage read(const char *path) {
    Cage cage;
    std::ifstream file(path);
    for (std::string line, word; std::getline(file, line);) {
        std::istringstream in(line);
        if (!(in >> word)) continue;
        if (word == "v") {
            for (float &coordinate : cage.points.emplace_back().c) in >> coordinate;
        } else if (word == "f") {
            for (cage.sizes.push_back(0); in >> word; ++cage.sizes.back()) cage.corners.push_back(std::stoi(word) - 1);
        } else if (word == "t" && in >> word && word == "crease") {
            int a = 0, b = 0;
            in >> word >> a >> b >> cage.sharpness.emplace_back();
            cage.creases.insert(cage.creases.end(), {a, b});
        }
    }
    return cage;
}

static std::unique_ptr<Far::TopologyRefiner> topology(const Cage &cage, int levels) {
    Far::TopologyDescriptor mesh;
    mesh.numVertices = int(cage.points.size());
    mesh.numFaces = int(cage.sizes.size());
    mesh.numVertsPerFace = cage.sizes.data();
    mesh.vertIndicesPerFace = cage.corners.data();
    mesh.numCreases = int(cage.sharpness.size());
    mesh.creaseVertexIndexPairs = cage.creases.data();
    mesh.creaseWeights = cage.sharpness.data();
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
    using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    std::unique_ptr<Far::TopologyRefiner> refiner(Factory::Create(mesh, {Sdc::SCHEME_CATMARK, rules}));
    refiner->RefineUniform(Far::TopologyRefiner::UniformOptions(levels));
    return refiner;
}

static void interpolate(const Far::TopologyRefiner &refiner, const Cage &cage, std::vector<Point<3>> &all) {
    all.resize(refiner.GetNumVerticesTotal());
    std::copy(cage.points.begin(), cage.points.end(), all.begin());
    Point<3> *from = all.data();
    for (int level = 1; level <= refiner.GetMaxLevel(); ++level) {
        Point<3> *to = from + refiner.GetLevel(level - 1).GetNumVertices();
        Far::PrimvarRefiner(refiner).Interpolate(level, from, to);
        from = to;
    }
    asm volatile("" : : "g"(all.data()) : "memory");
}

template <class Work> static double best(int runs, Work work) {
    double seconds = 1e30;
    for (int run = 0; run < runs; ++run) {
        auto start = std::chrono::steady_clock::now();
        work();
        seconds = std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return seconds;
}

static double status_bytes(const std::string &key) {
    std::ifstream status("/proc/self/status");
    double kilobytes = 0;
    for (std::string word; status >> word;)
        if (word == key) status >> kilobytes;
    return 1024 * kilobytes;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    const Cage cage = read(arguments[1]);
    const int levels = std::stoi(arguments[2]);
    auto from_cold = [&] {
        std::vector<Point<3>> all;
        interpolate(*topology(cage, levels), cage, all);
    };
    const double before = status_bytes("VmRSS:");
    from_cold();
    const double peak = status_bytes("VmHWM:") - before, cold = best(10, from_cold);

    const auto refiner = topology(cage, levels);
    std::vector<Point<3>> all;
    const double by_levels = best(30, [&] { interpolate(*refiner, cage, all); });

    Far::StencilTableFactory::Options last_level;
    last_level.generateIntermediateLevels = false;
    last_level.generateOffsets = true;
    const std::unique_ptr<const Far::StencilTable> table(Far::StencilTableFactory::Create(*refiner, last_level));
    std::vector<Point<4>> from, to(table->GetNumStencils());
    for (const auto &point : cage.points) from.push_back({Point<4>::Vector{point.c[0], point.c[1], point.c[2]}});
    const double by_stencils = best(30, [&] {
        table->UpdateValues(from.data(), to.data());
        asm volatile("" : : "g"(to.data()) : "memory");
    });
    std::printf("%g %g %g %g\n", cold, by_levels, by_stencils, peak);
}
