// The hanging sheet as a Jolt soft body: jolt_sheet distance|dihedral START.obj RESULT
#include "jolt_common.h"

#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>

#include <algorithm>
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
constexpr float DENSITY = 0.2F;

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
    register_types();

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

    World world(1, 8);
    JPH::Body &body = *world.bodies().CreateSoftBody(sheet);
    world.bodies().AddBody(body.GetID(), JPH::EActivation::Activate);
    std::vector<double> times = world.timed_steps(STEPS);
    std::sort(times.begin(), times.end());

    std::ofstream result(arguments[2]);
    result.precision(9);
    result << times[STEPS / 2] << '\n';
    for (const auto &vertex : static_cast<JPH::SoftBodyMotionProperties *>(body.GetMotionProperties())->GetVertices()) {
        write_point(result, vertex.mPosition);
    }
}
