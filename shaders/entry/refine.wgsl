// One invocation for each point that a step writes, in each pose, or for each quad.

struct Parameters {
    zero: u32,
    // Of the whole dispatch.
    count: u32,
    // The points of one pose that are read and written.
    inputs: u32,
    outputs: u32,
    // As it is read. Its vertices are the points that stencils give.
    lattice: TgLattice,
    // Places in the tables.
    starts_at: u32,
    terms_at: u32,
    edge_rules_at: u32,
    shares_at: u32,
    visible_at: u32,
}

const SMOOTH = 0xffffffffu;
const SHARP = 0xfffffffeu;

@group(0) @binding(0) var<storage, read> parameters: Parameters;
@group(0) @binding(1) var<storage, read> tables: array<u32>;
@group(0) @binding(2) var<storage, read_write> written: array<u32>;
@group(0) @binding(3) var<storage, read> positions: array<f32>;
@group(0) @binding(4) var<storage, read_write> normals: array<f32>;

var<private> pose: u32;

fn tg_table(index: u32) -> u32 {
    return tables[index];
}

fn tg_position(point: u32) -> vec3<f32> {
    let at = 3u * (pose * parameters.inputs + point);
    return vec3(positions[at], positions[at + 1u], positions[at + 2u]);
}

fn start(id: vec3<u32>, groups: vec3<u32>) -> u32 {
    tg_zero = parameters.zero;
    let item = id.y * groups.x * 128u + id.x;
    pose = item / parameters.outputs;
    return item;
}

fn write_point(item: u32, point: vec3<f32>) {
    let bits = bitcast<vec3<u32>>(tg_flush3(point));
    written[3u * item] = bits.x;
    written[3u * item + 1u] = bits.y;
    written[3u * item + 2u] = bits.z;
}

fn stencil(index: u32) -> vec2<u32> {
    let at = parameters.starts_at + index;
    return parameters.terms_at + 2u * vec2(tables[at], tables[at + 1u]);
}

// A point that no stencil gives. Inside an edge it has the rows of tg_across.
struct Site {
    on_edge: bool,
    // The edge or patch.
    owner: u32,
    i: u32,
    j: u32,
    // Of the crease rule.
    share: f32,
}

// The inverse of the numbering. `edge_row` is the row that an edge counts as.
fn site_of(lattice: TgLattice, point: u32, edge_row: u32) -> Site {
    let inside = lattice.cells - 1u;
    if point >= tg_patch_start(lattice, 0u) {
        let index = point - tg_patch_start(lattice, 0u);
        return Site(false, index / inside / inside, index % inside + 1u, index / inside % inside + 1u, 0.0);
    }
    let edge = (point - lattice.vertices) / inside;
    let index = (point - lattice.vertices) % inside;
    let rule = tables[parameters.edge_rules_at + edge];
    var share = f32(rule == SHARP);
    if rule < SHARP {
        share = bitcast<f32>(tables[parameters.shares_at + rule + index]);
    }
    return Site(true, edge, index + 1u, edge_row, share);
}

// Reads two or three columns and rows, from `first` on. Without loops the window stays in registers, and its loads
// need not wait for each other.
fn read_window(site: Site, first: vec2<u32>, has_third: vec2<bool>) -> TgWindow {
    var window: TgWindow;
    window[0] = read_row(site, first.x, first.y, has_third.x);
    window[1] = read_row(site, first.x, first.y + 1u, has_third.x);
    if has_third.y {
        window[2] = read_row(site, first.x, first.y + 2u, has_third.x);
    }
    return window;
}

fn read_row(site: Site, i: u32, j: u32, has_third: bool) -> array<vec3<f32>, 3> {
    var row: TgLine;
    if site.on_edge {
        row = tg_across(parameters.lattice, site.owner, j);
    } else {
        row = tg_new_line(parameters.lattice, 4u * site.owner, j);
    }
    // Reading the second again is cheaper than a branch.
    let last = i + 1u + u32(has_third);
    return array(tg_position(tg_at(row, i)), tg_position(tg_at(row, i + 1u)), tg_position(tg_at(row, last)));
}

// The rows of src/cpu/refine.rs, for one point.
fn refined_point(site: Site) -> vec3<f32> {
    let is_old = vec2(site.i, site.j) % 2u == vec2(0u);
    let w = read_window(site, (vec2(site.i, site.j) - 1u) / 2u, is_old);
    let face = tg_mean(w[0][0], w[0][1], w[1][0], w[1][1]);
    let right = tg_mean(w[0][1], w[0][2], w[1][1], w[1][2]);
    if !is_old.y {
        return select(face, tg_mean(w[0][1], w[1][1], face, right), is_old.x);
    }
    let below = tg_mean(w[1][0], w[1][1], w[2][0], w[2][1]);
    if !is_old.x {
        return tg_sharpen(tg_mean(w[1][0], w[1][1], face, below), tg_middle(w[1][0], w[1][1]), site.share);
    }
    let faces = tg_mean(face, right, below, tg_mean(w[1][1], w[1][2], w[2][1], w[2][2]));
    let rounded = tg_vertex_point(w[1][1], tg_mean(w[1][0], w[1][2], w[0][1], w[2][1]), faces);
    return tg_sharpen(rounded, tg_crease_point(w[1][0], w[1][1], w[1][2]), site.share);
}

@compute @workgroup_size(128)
fn refine(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let item = start(id, groups);
    if item >= parameters.count {
        return;
    }
    let point = item % parameters.outputs;
    var finer = parameters.lattice;
    finer.cells *= 2u;
    if point < finer.vertices {
        write_point(item, tg_stencil_point(stencil(point)));
    } else {
        write_point(item, refined_point(site_of(finer, point, 2u)));
    }
}

@compute @workgroup_size(128)
fn limit(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let item = start(id, groups);
    if item >= parameters.count {
        return;
    }
    let point = item % parameters.outputs;
    var normal: vec3<f32>;
    if point < parameters.lattice.vertices {
        write_point(item, tg_stencil_point(stencil(3u * point)));
        normal = tg_unit_normal(tg_stencil_offset(stencil(3u * point + 1u)), tg_stencil_offset(stencil(3u * point + 2u)));
    } else {
        let site = site_of(parameters.lattice, point, 1u);
        let window = read_window(site, vec2(site.i, site.j) - 1u, vec2(true));
        write_point(item, tg_limit_point(window, site.share != 0.0));
        let tangents = tg_limit_tangents(window, site.on_edge && tg_edge_sides(parameters.lattice, site.owner).y == TG_NONE);
        normal = tg_unit_normal(tangents[0], tangents[1]);
    }
    normals[3u * item] = normal.x;
    normals[3u * item + 1u] = normal.y;
    normals[3u * item + 2u] = normal.z;
}

// Two triangles for each quad, cut from its old vertex to its face point.
@compute @workgroup_size(128)
fn triangles(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let item = start(id, groups);
    if item >= parameters.count {
        return;
    }
    let each = parameters.lattice.cells * parameters.lattice.cells;
    let quad = tg_quad(parameters.lattice, tables[parameters.visible_at + item / each], item % each);
    var indices = array(quad.x, quad.y, quad.z, quad.x, quad.z, quad.w);
    for (var k = 0u; k < 6u; k++) {
        written[6u * item + k] = indices[k];
    }
}
