// OpenSubdiv's Bfr at some places, for the tests and for benches/limit.rs.
//
//     bfr CAGE.obj edge_only|edge_and_corner chaikin|uniform PLACES ANSWERS
//
// A place is a face, a corner, u and v. An answer is the position and both derivatives, in double. It prints the best
// seconds that those take in float, with every face's patch points prepared.

#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/bfr/surface.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

using namespace OpenSubdiv;

struct Place {
    int face = 0, corner = 0;
    float u = 0, v = 0;
};

struct Cage {
    std::vector<float> points, crease_sharpness, corner_sharpness;
    std::vector<int> sizes, vertices, creases, corners, holes;
};

static Cage read(const char *path) {
    Cage cage;
    std::ifstream file(path);
    for (std::string line, word, counts; std::getline(file, line);) {
        std::istringstream in(line);
        if (!(in >> word)) continue;
        if (word == "v") {
            for (int axis = 0; axis < 3; ++axis) in >> cage.points.emplace_back();
        } else if (word == "f") {
            for (cage.sizes.push_back(0); in >> word; ++cage.sizes.back()) cage.vertices.push_back(std::stoi(word) - 1);
        } else if (word == "t" && in >> word >> counts) {
            for (int end = 0; word == "crease" && end < 2; ++end) in >> cage.creases.emplace_back();
            if (word == "crease") in >> cage.crease_sharpness.emplace_back();
            if (word == "corner") in >> cage.corners.emplace_back() >> cage.corner_sharpness.emplace_back();
            if (word == "hole") in >> cage.holes.emplace_back();
        }
    }
    return cage;
}

static std::unique_ptr<Far::TopologyRefiner> topology(const Cage &cage, bool is_edge_only, bool is_chaikin) {
    Far::TopologyDescriptor mesh;
    mesh.numVertices = int(cage.points.size() / 3);
    mesh.numFaces = int(cage.sizes.size());
    mesh.numVertsPerFace = cage.sizes.data();
    mesh.vertIndicesPerFace = cage.vertices.data();
    mesh.numCreases = int(cage.crease_sharpness.size());
    mesh.creaseVertexIndexPairs = cage.creases.data();
    mesh.creaseWeights = cage.crease_sharpness.data();
    mesh.numCorners = int(cage.corners.size());
    mesh.cornerVertexIndices = cage.corners.data();
    mesh.cornerWeights = cage.corner_sharpness.data();
    mesh.numHoles = int(cage.holes.size());
    mesh.holeIndices = cage.holes.data();
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(is_edge_only ? Sdc::Options::VTX_BOUNDARY_EDGE_ONLY : Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
    rules.SetCreasingMethod(is_chaikin ? Sdc::Options::CREASE_CHAIKIN : Sdc::Options::CREASE_UNIFORM);
    using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    return std::unique_ptr<Far::TopologyRefiner>(Factory::Create(mesh, {Sdc::SCHEME_CATMARK, rules}));
}

template <class Real> struct Surfaces {
    std::vector<Bfr::Surface<Real>> faces;
    std::vector<std::vector<Real>> points;

    Surfaces(const Bfr::SurfaceFactory &factory, const Cage &cage) : faces(cage.sizes.size()), points(cage.sizes.size()) {
        const std::vector<Real> control(cage.points.begin(), cage.points.end());
        for (size_t face = 0; face < faces.size(); ++face) {
            if (!factory.InitVertexSurface(int(face), &faces[face])) continue;
            points[face].resize(3 * faces[face].GetNumPatchPoints());
            faces[face].PreparePatchPoints(control.data(), 3, points[face].data(), 3);
        }
    }

    void evaluate(const std::vector<Place> &places, std::vector<std::array<Real, 9>> &answers) const {
        for (size_t index = 0; index < places.size(); ++index) {
            const Place &place = places[index];
            const Bfr::Surface<Real> &face = faces[place.face];
            if (!face.IsValid()) continue;
            const Real given[2] = {place.u, place.v};
            Real uv[2] = {place.u, place.v}, *answer = answers[index].data();
            const bool is_cut = face.GetParameterization().HasSubFaces();
            if (is_cut) face.GetParameterization().ConvertNormalizedSubFaceToCoord(place.corner, given, uv);
            face.Evaluate(uv, points[place.face].data(), 3, answer, answer + 3, answer + 6);
            // Its own coordinates span half as much of such a corner.
            for (int k = 3; is_cut && k < 9; ++k) answer[k] /= 2;
        }
    }
};

int main(int count, char **arguments) {
    if (count != 6) return 2;
    const Cage cage = read(arguments[1]);
    const auto refiner = topology(cage, std::string(arguments[2]) == "edge_only", std::string(arguments[3]) == "chaikin");
    const Bfr::RefinerSurfaceFactory<> factory(*refiner, Bfr::SurfaceFactory::Options().SetApproxLevelSmooth(10).SetApproxLevelSharp(10));
    std::vector<Place> places;
    std::ifstream in(arguments[4], std::ios::binary);
    for (Place place; in.read(reinterpret_cast<char *>(&place), sizeof place);) places.push_back(place);

    std::vector<std::array<double, 9>> exact(places.size());
    Surfaces<double>(factory, cage).evaluate(places, exact);
    std::ofstream(arguments[5], std::ios::binary).write(reinterpret_cast<const char *>(exact.data()), sizeof exact[0] * exact.size());

    const Surfaces<float> surfaces(factory, cage);
    std::vector<std::array<float, 9>> answers(places.size());
    double seconds = 1e30;
    for (int run = 0; run < 3; ++run) {
        const auto start = std::chrono::steady_clock::now();
        surfaces.evaluate(places, answers);
        seconds = std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::printf("%g\n", seconds);
}
