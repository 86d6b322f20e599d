// Takes small bodies through many substeps in one dispatch. A workgroup has one island: patches that share particles with
// each other, and with no other patch. So barriers within the workgroup stand for those between dispatches.

override PHASES = 1u;
// Whether the commit is done here. It is not if other passes come between it and the constraints.
override COMMITS: bool;

// The bits of `SubstepStages.flags`.
const SUMS_AREAS = 1u;
const BLOWS = 2u;
const ENDS_SUBSTEP = 4u;

// What to do of one substep. Sweep s is phase s % PHASES, and is in the first iteration if s < PHASES.
struct SubstepStages {
    substep: Substep,
    flags: u32,
    first_sweep: u32,
    end_sweep: u32,
}

struct IslandJob {
    constraints: ConstraintTables,
    // Where the islands are in `table`. Each has a range of turns for each phase. In a turn, each team of the workgroup
    // takes one patch. A turn is a header with as many colours as any of those patches has, and then each team's header.
    islands: u32,
    count: u32,
    substeps: array<SubstepStages, MOST_SUBSTEPS>,
}

const MOST_SUBSTEPS = 32u;

// This is storage, since Mesa's software driver compiles a shader again whenever a uniform that it branches on changes.
@group(0) @binding(8) var<storage> job: IslandJob;

@compute @workgroup_size(GROUP_SIZE)
fn step_island(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let island = job.islands + 2u * PHASES * group.x;
    let turn_words = PATCH_WORDS + GROUP_SIZE / TEAM_SIZE;
    let team = index / TEAM_SIZE;
    let lane = index % TEAM_SIZE;
    for (var nth = 0u; nth < job.count; nth++) {
        let stages = job.substeps[nth];
        // The first phase has every slot once.
        let whole = vec3(range_at(island), turn_words);
        if HAS_AIR {
            for_each_slot(SUMS_AREAS, stages, whole, team, lane);
            for_each_slot(BLOWS, stages, whole, team, lane);
        }
        for (var sweep = stages.first_sweep; sweep < stages.end_sweep; sweep++) {
            let phase = sweep % PHASES;
            let turns = range_at(island + 2u * phase);
            for (var turn = turns.x; turn < turns.y; turn += turn_words) {
                let header = table[turn + PATCH_WORDS + team];
                let visit = Visit(turn, stages.substep, sweep == 0u, phase == 0u, sweep >= PHASES);
                solve_patch(visit, Assignment(header, lane, team * PATCH_ROOM));
                storageBarrier();
                workgroupBarrier();
                if turn + turn_words >= turns.y { break; }
            }
            if sweep + 1u >= stages.end_sweep { break; }
        }
        if COMMITS {
            for_each_slot(ENDS_SUBSTEP, stages, whole, team, lane);
        }
        if nth + 1u >= job.count { break; }
    }
}

// `turns` has the start and the end of the first phase's turns, and the words in each.
fn for_each_slot(stage: u32, stages: SubstepStages, turns: vec3u, team: u32, lane: u32) {
    for (var turn = turns.x; turn < turns.y && (stages.flags & stage) != 0u; turn += turns.z) {
        let slots = range_at(table[turn + PATCH_WORDS + team]);
        let end = min(table[slots.x] + slots.y - slots.x, world.body_slots);
        for (var slot = table[slots.x] + lane; slot < end; slot += TEAM_SIZE) {
            if stage == SUMS_AREAS { sum_area(slot); }
            if stage == BLOWS { blow_on(slot, stages.substep); }
            if stage == ENDS_SUBSTEP { commit_slot(slot, stages.substep); }
            if slot + TEAM_SIZE >= end { break; }
        }
        if turn + turns.z >= turns.y { break; }
    }
    storageBarrier();
}
