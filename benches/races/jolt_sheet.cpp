// The hanging sheet as a Jolt soft body: jolt_sheet distance|dihedral START.obj RESULT
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace {

using Fabric = JPH::SoftBodySharedSettings;

constexpr int STEPS = 120;
constexpr JPH::uint SUBSTEPS = 20;
constexpr float DT = 1.0F / 60;
constexpr float DENSITY = 0.2F;

struct OneLayer final : JPH::BroadPhaseLayerInterface {
    JPH::uint GetNumBroadPhaseLayers() const override { return 1; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer /*layer*/) const override { return JPH::BroadPhaseLayer(0); }
};

JPH::Vec3 start_of(const Fabric &fabric, JPH::uint vertex) { return JPH::Vec3(fabric.mVertices[vertex].mPosition); }

void read_mesh(Fabric &fabric, const std::string &path) {
    std::ifstream file(path);
    for (std::string word; file >> word;) {
        if (word == "v") {
            JPH::Float3 &point = fabric.mVertices.emplace_back().mPosition;
            file >> point.x >> point.y >> point.z;
        } else if (word == "f") {
            for (JPH::uint32 &corner : fabric.mFaces.emplace_back().mVertex) {
                file >> corner;
                corner -= 1;
            }
        }
    }
}

// Masses, edges and bending.
void weave(Fabric &fabric, bool dihedral) {
    std::map<std::pair<JPH::uint32, JPH::uint32>, std::vector<JPH::uint32>> wings;
    std::vector<float> masses(fabric.mVertices.size());
    for (const Fabric::Face &face : fabric.mFaces) {
        const JPH::Vec3 origin = start_of(fabric, face.mVertex[0]);
        const JPH::Vec3 normal = (start_of(fabric, face.mVertex[1]) - origin).Cross(start_of(fabric, face.mVertex[2]) - origin);
        for (int at = 0; at < 3; at++) {
            masses[face.mVertex[at]] += DENSITY * normal.Length() / 6;
            wings[std::minmax(face.mVertex[(at + 1) % 3], face.mVertex[(at + 2) % 3])].push_back(face.mVertex[at]);
        }
    }
    for (std::size_t vertex = 0; vertex < masses.size(); vertex++) {
        fabric.mVertices[vertex].mInvMass = 1 / masses[vertex];
    }
    for (const auto &[ends, across] : wings) {
        fabric.mEdgeConstraints.emplace_back(ends.first, ends.second, 0.0F);
        if (across.size() == 2 && dihedral) {
            fabric.mDihedralBendConstraints.emplace_back(ends.first, ends.second, across[0], across[1], 1000.0F);
        } else if (across.size() == 2) {
            fabric.mEdgeConstraints.emplace_back(across[0], across[1], 1.0F);
        }
    }
    fabric.CalculateEdgeLengths();
    fabric.CalculateBendConstraintConstants();
}

// Pins the ends of the first row, and tethers every other vertex to the nearer of them.
void hang(Fabric &fabric) {
    const auto right = static_cast<JPH::uint32>(std::sqrt(fabric.mVertices.size())) - 1;
    fabric.mVertices[0].mInvMass = fabric.mVertices[right].mInvMass = 0;
    for (JPH::uint32 vertex = 1; vertex < fabric.mVertices.size(); vertex++) {
        if (vertex != right) {
            fabric.mLRAConstraints.emplace_back(start_of(fabric, vertex).GetX() < 0 ? 0 : right, vertex, 0.0F);
        }
    }
    fabric.CalculateLRALengths();
}

} // namespace

int main(int count, char **words) {
    const std::vector<std::string> arguments(words + 1, words + count);
    if (arguments.size() != 3) {
        std::cerr << "usage: jolt_sheet distance|dihedral START.obj RESULT\n";
        return 2;
    }
    JPH::RegisterDefaultAllocator();
    JPH::Factory factory;
    JPH::Factory::sInstance = &factory;
    JPH::RegisterTypes();

    const JPH::Ref<Fabric> shared = new Fabric;
    Fabric &fabric = *shared;
    read_mesh(fabric, arguments[1]);
    weave(fabric, arguments[0] == "dihedral");
    hang(fabric);
    fabric.Optimize();
    JPH::SoftBodyCreationSettings sheet(shared, JPH::RVec3::sZero(), JPH::Quat::sIdentity(), 0);
    sheet.mNumIterations = SUBSTEPS; // Each of Jolt's iterations is a substep.
    sheet.mLinearDamping = 0;
    sheet.mAllowSleeping = false;
    sheet.mUpdatePosition = false;

    const OneLayer layer;
    const JPH::ObjectVsBroadPhaseLayerFilter broad_filter;
    const JPH::ObjectLayerPairFilter pair_filter;
    JPH::PhysicsSystem world;
    world.Init(1, 0, 8, 8, layer, broad_filter, pair_filter);
    JPH::Body &body = *world.GetBodyInterface().CreateSoftBody(sheet);
    world.GetBodyInterface().AddBody(body.GetID(), JPH::EActivation::Activate);

    JPH::TempAllocatorImpl scratch(32U << 20U);
    JPH::JobSystemThreadPool threads(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers);
    std::vector<double> times(STEPS);
    for (double &time : times) {
        const auto start = std::chrono::steady_clock::now();
        world.Update(DT, 1, &scratch, &threads);
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times.begin(), times.end());

    std::ofstream result(arguments[2]);
    result.precision(9);
    result << times[STEPS / 2] << '\n';
    for (const auto &vertex : static_cast<JPH::SoftBodyMotionProperties *>(body.GetMotionProperties())->GetVertices()) {
        result << vertex.mPosition.GetX() << ' ' << vertex.mPosition.GetY() << ' ' << vertex.mPosition.GetZ() << '\n';
    }
    JPH::Factory::sInstance = nullptr;
}
