// Hands out the queries of a shader that walks, in two rounds: see src/gpu/rounds.rs. It follows queries.wgsl.
//
// The atomics decide which invocation takes a query, and nothing about its answer. The second round clears all that the
// first has set.

struct Parameters {
    batch: Batch,
    // How many queries have been put off, and how many the second round has looked at.
    put_off: atomic<u32>,
    looked_at: atomic<u32>,
    // A bit for each query.
    marks: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read_write> parameters: Parameters;

var<private> is_second_round: bool;

// The query to answer, or ABSENT.
fn claim(id: vec3<u32>, groups: vec3<u32>) -> u32 {
    is_second_round = groups.y > 1u;
    tg_most_steps = parameters.batch.options.steps[u32(is_second_round)];
    if !is_second_round {
        if id.x == 0u {
            atomicStore(&parameters.looked_at, 0u);
        }
        return id.x;
    }
    if atomicLoad(&parameters.put_off) != 0u {
        let index = atomicAdd(&parameters.looked_at, 1u);
        let bit = 1u << (index % 32u);
        if index < parameters.batch.capacity && (atomicAnd(&parameters.marks[index / 32u], ~bit) & bit) != 0u {
            atomicSub(&parameters.put_off, 1u);
            return index;
        }
    }
    return ABSENT;
}

// If so, nothing may be written for it yet.
fn is_put_off(index: u32) -> bool {
    tg_is_unfinished = tg_has_given_up();
    if tg_is_unfinished & !is_second_round {
        atomicOr(&parameters.marks[index / 32u], 1u << (index % 32u));
        atomicAdd(&parameters.put_off, 1u);
        return true;
    }
    return false;
}
