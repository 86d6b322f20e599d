// What every race against Jolt needs: its types registered, one layer, and timed steps.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <ostream>
#include <vector>

struct OneLayer final : JPH::BroadPhaseLayerInterface {
    JPH::uint GetNumBroadPhaseLayers() const override { return 1; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer /*layer*/) const override { return JPH::BroadPhaseLayer(0); }
};

inline void register_types() {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
}

// A world with room for so many bodies, and for so many pairs of them.
class World {
  public:
    World(JPH::uint bodies, JPH::uint pairs) { system.Init(bodies, 0, pairs, pairs, layer, broad_filter, pair_filter); }

    JPH::BodyInterface &bodies() { return system.GetBodyInterface(); }

    // The milliseconds that each step of 1/60 s took.
    std::vector<double> timed_steps(std::size_t count) {
        JPH::TempAllocatorImpl scratch(128U << 20U);
        JPH::JobSystemThreadPool threads(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers);
        system.OptimizeBroadPhase();
        std::vector<double> times(count);
        for (double &time : times) {
            const auto start = std::chrono::steady_clock::now();
            if (system.Update(1.0F / 60, 1, &scratch, &threads) != JPH::EPhysicsUpdateError::None) {
                std::cerr << "Jolt ran out of room for contacts\n";
                std::exit(1);
            }
            time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
        }
        return times;
    }

  private:
    OneLayer layer;
    JPH::ObjectVsBroadPhaseLayerFilter broad_filter;
    JPH::ObjectLayerPairFilter pair_filter;
    JPH::PhysicsSystem system;
};

inline void write_point(std::ostream &out, JPH::Vec3Arg point) {
    out << point.GetX() << ' ' << point.GetY() << ' ' << point.GetZ() << '\n';
}
