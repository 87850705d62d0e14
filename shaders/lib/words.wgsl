// Reads the packed ground. The including shader defines `fn tg_ground(index: u32) -> u32`, whose index counts from the
// ground's own first word. So do all of the places that the words hold, and so they may lie anywhere in a buffer.

// It is 0 for a grid, 1 for a mesh and 2 for a world.
const TG_KIND_AT = 23u;

// While this is set, the last pose is read. That of a grid or a mesh is a second copy, which tg_ground turns to.
var<private> tg_reads_last_pose = false;

// A world has only the parts on one of these layers.
var<private> tg_layers: u32;

fn tg_three(at: u32) -> vec3<u32> {
    return vec3(tg_ground(at), tg_ground(at + 1u), tg_ground(at + 2u));
}

fn tg_four(at: u32) -> vec4<u32> {
    return vec4(tg_three(at), tg_ground(at + 3u));
}
