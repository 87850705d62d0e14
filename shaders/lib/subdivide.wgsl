// Catmull-Clark's rules where the mesh is a regular lattice, and stencils for where it is not.
// Twin of src/kernel/subdivide.rs.
//
// The including shader defines `tg_table`, and `fn tg_position(point: u32) -> vec3<f32>` for the level that is read.

// A point and its eight neighbours, row by row.
alias TgWindow = array<array<vec3<f32>, 3>, 3>;

fn tg_middle(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return tg_scale3(tg_add3(a, b), 0.5);
}

// A face point is the mean of its corners; an edge point that of its ends and its two face points.
fn tg_mean(a: vec3<f32>, b: vec3<f32>, c: vec3<f32>, d: vec3<f32>) -> vec3<f32> {
    return tg_scale3(tg_add3(tg_add3(a, b), tg_add3(c, d)), 0.25);
}

// (F + 2R + P) / 4, from the means of the four neighbours and the four face points.
fn tg_vertex_point(old: vec3<f32>, neighbours: vec3<f32>, faces: vec3<f32>) -> vec3<f32> {
    return tg_middle(old, tg_middle(neighbours, faces));
}

// (A + 6P + B) / 8.
fn tg_crease_point(before: vec3<f32>, old: vec3<f32>, after: vec3<f32>) -> vec3<f32> {
    return tg_middle(old, tg_middle(old, tg_middle(before, after)));
}

fn tg_sharpen(rounded: vec3<f32>, sharp: vec3<f32>, share: f32) -> vec3<f32> {
    if share == 0.0 || share == 1.0 {
        return select(rounded, sharp, share == 1.0);
    }
    return tg_add3(rounded, tg_scale3(tg_flush3(tg_sub3(sharp, rounded)), share));
}

// The weighted differences from a stencil's anchor. A stencil is the range of the tables that holds its terms.
fn tg_stencil_offset(stencil: vec2<u32>) -> vec3<f32> {
    let anchor = tg_position(tg_table(stencil.x));
    var sum = vec3(0.0);
    for (var term = stencil.x + 2u; term < stencil.y; term += 2u) {
        sum = tg_add3(sum, tg_scale3(tg_sub3(tg_position(tg_table(term)), anchor), bitcast<f32>(tg_table(term + 1u))));
    }
    return sum;
}

fn tg_stencil_point(stencil: vec2<u32>) -> vec3<f32> {
    return tg_add3(tg_position(tg_table(stencil.x)), tg_stencil_offset(stencil));
}

// With `is_sharp`, a crease runs along the middle row.
fn tg_limit_point(w: TgWindow, is_sharp: bool) -> vec3<f32> {
    let centre = w[1][1];
    if is_sharp {
        return tg_add3(centre, tg_scale3(tg_sub3(tg_middle(w[1][0], w[1][2]), centre), 0x1.555556p-2f));
    }
    let neighbours = tg_sub3(tg_mean(w[1][0], w[1][2], w[0][1], w[2][1]), centre);
    let diagonals = tg_sub3(tg_mean(w[0][0], w[0][2], w[2][0], w[2][2]), centre);
    return tg_add3(centre, tg_scale3(tg_add3(tg_scale3(neighbours, 4.0), diagonals), 0x1.c71c72p-4f));
}

// With `is_boundary`, the first row repeats the middle one.
fn tg_limit_tangents(w: TgWindow, is_boundary: bool) -> mat2x3<f32> {
    var along = tg_sub3(w[1][2], w[1][0]);
    if !is_boundary {
        along = tg_add3(tg_scale3(along, 4.0), tg_add3(tg_sub3(w[0][2], w[0][0]), tg_sub3(w[2][2], w[2][0])));
    }
    let outer = tg_add3(tg_sub3(w[2][0], w[0][0]), tg_sub3(w[2][2], w[0][2]));
    return mat2x3(along, tg_add3(tg_scale3(tg_sub3(w[2][1], w[0][1]), 4.0), outer));
}

// Zero where the tangents span no plane.
fn tg_unit_normal(along: vec3<f32>, across: vec3<f32>) -> vec3<f32> {
    let a = tg_rescale(along);
    let b = tg_rescale(across);
    let n = tg_rescale(vec3(
        tg_sub(tg_mul(a.y, b.z), tg_mul(a.z, b.y)),
        tg_sub(tg_mul(a.z, b.x), tg_mul(a.x, b.z)),
        tg_sub(tg_mul(a.x, b.y), tg_mul(a.y, b.x)),
    ));
    let size = tg_sqrt(max(tg_add(tg_add(tg_mul(n.x, n.x), tg_mul(n.y, n.y)), tg_mul(n.z, n.z)), 1.0));
    return vec3(tg_divide(n.x, size), tg_divide(n.y, size), tg_divide(n.z, size));
}

// Scales by a power of two until the largest component is in 1..2, so that products neither overflow nor vanish.
fn tg_rescale(direction: vec3<f32>) -> vec3<f32> {
    let v = tg_flush3(direction);
    let exponent = max(max(tg_magnitude(v.x), tg_magnitude(v.y)), tg_magnitude(v.z)) >> 23u;
    return tg_flush3(tg_scale3(v, bitcast<f32>((254u - exponent) << 23u)));
}

// The rest is the shader's own.

fn tg_scale3(a: vec3<f32>, factor: f32) -> vec3<f32> {
    return tg_mul3(a, vec3(factor));
}

fn tg_flush3(a: vec3<f32>) -> vec3<f32> {
    return vec3(tg_flush(a.x), tg_flush(a.y), tg_flush(a.z));
}
