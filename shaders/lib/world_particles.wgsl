// Which way a particle's step goes in a world: as over a grid where only tiles are near, and as over still ground unless
// something near has moved. Twin of src/kernel/world_particles.rs.

// A step and its skins keep within this many strides of its start, however it is turned.
const TG_REACH = 2.0;
const TG_NO_HOME = 0xffffffffu;

// What lies within reach of a step.
struct TgCompany {
    // Anything but the pages of its own lattice.
    has_others: bool,
    has_moved: bool,
}

var<private> tg_may_glide: bool;
var<private> tg_home_overhang: f32;

// The first lattice that spans a position. It is left open.
fn tg_home_of(position: vec3<f32>) -> u32 {
    for (var slot = 0u; slot < tg_ground(TG_LATTICE_COUNT_AT); slot++) {
        if tg_open_lattice(slot) && tg_is_inside(bitcast<vec2<u32>>(position.xz)) {
            return slot;
        }
    }
    return TG_NO_HOME;
}

fn tg_company(home: u32, low: vec3<f32>, high: vec3<f32>) -> TgCompany {
    var company = TgCompany();
    // With one lattice, only the tree of meshes matters.
    var walk = tg_walk_from(tg_world_root(), select(1u, 3u, tg_ground(TG_LATTICE_COUNT_AT) > 1u));
    while tg_reaches_branch(&walk) {
        while walk.untested != 0u {
            let child = tg_take(&walk);
            let box = tg_plain_box(walk.node.place.x, child);
            let word = tg_ground(walk.node.place.x + TG_CHILDREN_AT + child);
            if any(box.low > high) | any(box.high < low) | (box.low.y > box.high.y) {
                continue;
            } else if (word & 8u) == 0u {
                tg_enter(&walk, child, 0.0, 0.0);
            } else if tg_world_has(tg_block_of(word)) {
                let flags = tg_ground(tg_block_of(word) + TG_RECORD_FLAGS_AT);
                company.has_others |= ((flags & TG_IS_PAGE) == 0u) | (tg_ground(tg_block_of(word) + TG_SOURCE_AT) != home);
                company.has_moved |= (flags & TG_HAS_MOVED) != 0u;
            }
        }
    }
    return company;
}

// The rest is the shader's own.

fn tg_world_motion_near(glider: TgGlider, moving: TgMoving) -> TgMoving {
    let home = tg_home_of(glider.previous);
    tg_home_overhang = select(tg_mul(max(tg_grid.x.spacing, tg_grid.z.spacing), 0x1p-7f), 0.0, home == TG_NO_HOME);
    let reach = vec3(tg_add(tg_mul(tg_add(glider.travel, glider.radius), TG_REACH), tg_home_overhang));
    let company = tg_company(home, tg_minus(glider.previous, reach), tg_plus(glider.previous, reach));
    tg_may_glide = (home != TG_NO_HOME) & !company.has_others;
    return TgMoving(moving.has_moved & company.has_moved, moving.frame_rate);
}

fn tg_world_turning() -> f32 {
    return 0.25;
}

fn tg_world_bounds() -> mat2x3<f32> {
    let meshes = tg_plain_box(tg_ground(TG_ROOT_AT), 0u);
    let pages = tg_plain_box(tg_ground(TG_ROOT_AT), 1u);
    return mat2x3(min(meshes.low, pages.low), max(meshes.high, pages.high));
}

fn tg_world_overhang() -> f32 {
    return tg_home_overhang;
}

fn tg_world_short_cut(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgGlided {
    if !tg_may_glide {
        return TgGlided();
    }
    return tg_glide(glider, TgMoving(false, 0.0), rule);
}
