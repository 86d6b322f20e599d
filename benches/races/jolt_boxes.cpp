// A pile of boxes in Jolt: jolt_boxes START RESULT
// START has the steps, the half sizes of the bin and of a box, and the friction. Then each box has a position and a quaternion.
#include "jolt_common.h"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>

#include <fstream>
#include <numeric>
#include <string>

namespace {

constexpr JPH::uint MOST_BODIES = 16384;
constexpr JPH::uint MOST_PAIRS = 131072;
constexpr float HALF_WALL = 20;

struct Bin {
    float half_width = 0;
    float friction = 0;
};

// A floor and four walls, each the face of a large box.
void add_bin(World &world, const Bin &bin) {
    const float out = bin.half_width + HALF_WALL;
    for (const JPH::Vec3 centre : {JPH::Vec3(0, -HALF_WALL, 0), JPH::Vec3(out, 0, 0), JPH::Vec3(-out, 0, 0),
                                   JPH::Vec3(0, 0, out), JPH::Vec3(0, 0, -out)}) {
        JPH::BodyCreationSettings wall(new JPH::BoxShape(JPH::Vec3::sReplicate(HALF_WALL), 0), centre,
                                       JPH::Quat::sIdentity(), JPH::EMotionType::Static, 0);
        wall.mFriction = bin.friction;
        world.bodies().CreateAndAddBody(wall, JPH::EActivation::DontActivate);
    }
}

} // namespace

int main(int count, char **words) {
    const std::vector<std::string> arguments(words + 1, words + count);
    if (arguments.size() != 2) {
        std::cerr << "usage: jolt_boxes START RESULT\n";
        return 2;
    }
    register_types();
    std::ifstream start(arguments[0]);
    std::size_t steps = 0;
    Bin bin;
    float half_size = 0;
    start >> steps >> bin.half_width >> half_size >> bin.friction;

    World world(MOST_BODIES, MOST_PAIRS);
    add_bin(world, bin);
    // Muslin's boxes have sharp corners, lose no speed by themselves and never sleep.
    const JPH::Ref<JPH::Shape> cube = new JPH::BoxShape(JPH::Vec3::sReplicate(half_size), 0);
    std::vector<JPH::BodyID> boxes;
    JPH::Float3 at;
    for (JPH::Float4 turn; start >> at.x >> at.y >> at.z >> turn.x >> turn.y >> turn.z >> turn.w;) {
        const JPH::Quat rotation = JPH::Quat(turn.x, turn.y, turn.z, turn.w).Normalized();
        JPH::BodyCreationSettings box(cube, JPH::Vec3(at), rotation, JPH::EMotionType::Dynamic, 0);
        box.mFriction = bin.friction;
        box.mLinearDamping = box.mAngularDamping = 0;
        box.mAllowSleeping = false;
        boxes.push_back(world.bodies().CreateAndAddBody(box, JPH::EActivation::Activate));
    }
    const std::vector<double> times = world.timed_steps(steps);

    std::ofstream result(arguments[1]);
    result.precision(9);
    result << std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(steps) << '\n';
    for (const JPH::BodyID box : boxes) {
        const JPH::Mat44 pose = world.bodies().GetWorldTransform(box);
        for (const JPH::Vec3 point : {pose.GetTranslation(), pose.GetAxisX(), pose.GetAxisY(), pose.GetAxisZ()}) {
            write_point(result, point);
        }
    }
}
