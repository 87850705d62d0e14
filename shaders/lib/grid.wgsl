// The height of a heightfield under a point. Twin of src/kernel/grid.rs.

const TG_FLIPPED = 1u;
const TG_FIRST_IS_HOLE = 2u;
const TG_SECOND_IS_HOLE = 4u;

// The host sets TG_IS_NARROW, TG_HAS_FLAGS, TG_SCALES_EXACTLY and TG_IS_MIXED to one of these.
const TG_NEVER = 0u;
const TG_ALWAYS = 1u;
const TG_MAYBE = 2u;

// How far rounding can move a point across its cell's diagonal: 8 steps of 2^-24.
const TG_DIAGONAL_SLACK = 0x1p-21f;

// Where a point lies along one axis.
struct TgSpan {
    cell: u32,
    fraction: f32,
}

// Where a point lies: the column and row of its cell, and the fractions across that cell.
struct TgPlace {
    i: u32,
    j: u32,
    u: f32,
    v: f32,
}

struct TgCell {
    // At corners 00, 10, 01 and 11. A missing one is not finite.
    samples: vec4<u32>,
    is_anti: bool,
    flags: u32,
}

// A place and the triangle that answers for it.
struct TgFacet {
    place: TgPlace,
    cell: TgCell,
    is_first: bool,
    is_hole: bool,
}

fn tg_is_inside(point: vec2<u32>) -> bool {
    return tg_is_on_axis(tg_grid.x, point.x) & tg_is_on_axis(tg_grid.z, point.y);
}

fn tg_is_on_axis(axis: TgAxis, at: u32) -> bool {
    if TG_SCALES_EXACTLY == TG_ALWAYS {
        return (at <= bitcast<u32>(axis.end)) | (at == TG_SIGN);
    }
    return tg_is_finite(at) & (axis.origin <= tg_normalised(at)) & (tg_normalised(at) <= axis.end);
}

fn tg_locate(point: vec2<u32>) -> TgPlace {
    let x = tg_locate_on_axis(tg_grid.x, point.x);
    let z = tg_locate_on_axis(tg_grid.z, point.y);
    return TgPlace(x.cell, z.cell, x.fraction, z.fraction);
}

// A grid line belongs to the cell before it, so that the lowest triangle index answers for every edge.
fn tg_locate_on_axis(axis: TgAxis, bits: u32) -> TgSpan {
    var cell: f32;
    var fraction: f32;
    if tg_scales_exactly(axis) {
        let cells = tg_mul(bitcast<f32>(bits), axis.reciprocal);
        cell = max(tg_sub(ceil(cells), 1.0), 0.0);
        fraction = tg_sub(cells, cell);
    } else {
        let at = tg_normalised(bits);
        let nearest = max(round(tg_mul(tg_sub(at, axis.origin), axis.reciprocal)), 1.0);
        let line = tg_line_at(axis, nearest);
        let other = tg_add(nearest, select(1.0, -1.0, at <= line));
        let start = min(line, tg_line_at(axis, other));
        cell = min(nearest, other);
        fraction = tg_divide(tg_sub(at, start), tg_sub(max(line, tg_line_at(axis, other)), start));
    }
    // This rounds to a multiple of 2^-24, which makes every weight exact.
    return TgSpan(u32(cell), tg_sub(1.0, tg_sub(1.0, fraction)));
}

fn tg_grid_line(axis: TgAxis, index: u32) -> f32 {
    return tg_line_at(axis, f32(index));
}

fn tg_load_cell(place: TgPlace) -> TgCell {
    let flags = tg_flags(place.i, place.j);
    return TgCell(tg_heights_of(place.i, place.j), (flags & TG_FLIPPED) != 0u, flags);
}

// The v at which the diagonal crosses u.
fn tg_diagonal_at(cell: TgCell, u: f32) -> f32 {
    return select(u, tg_sub(1.0, u), cell.is_anti);
}

fn tg_facet_of(place: TgPlace, cell: TgCell, is_first: bool) -> TgFacet {
    var facet = TgFacet(place, cell, is_first, false);
    facet.is_hole = !tg_is_solid(cell.flags, is_first, tg_corner_words(facet, cell.samples));
    return facet;
}

// Picks the triangle's three from values at corners 00, 10, 01 and 11, keeping their order.
fn tg_corners(facet: TgFacet, at: vec4<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(tg_corner_words(facet, bitcast<vec4<u32>>(at)));
}

// The barycentric weights of tg_corners. Every step is exact.
fn tg_weights(facet: TgFacet) -> vec3<f32> {
    let u = facet.place.u;
    let v = facet.place.v;
    let w11 = select(min(u, v), max(tg_sub(u, tg_sub(1.0, v)), 0.0), facet.cell.is_anti);
    let w10 = tg_sub(u, w11);
    let w01 = tg_sub(v, w11);
    return tg_corners(facet, vec4(tg_sub(tg_sub(1.0, u), w01), w10, w01, w11));
}

fn tg_find_facet(place: TgPlace, cell: TgCell) -> TgFacet {
    let diagonal = tg_diagonal_at(cell, place.u);
    var facet = tg_facet_of(place, cell, place.v <= diagonal);
    if facet.is_hole && (place.u == 1.0 || place.v == 1.0 || abs(tg_sub(place.v, diagonal)) <= TG_DIAGONAL_SLACK) {
        facet = tg_ground_beside_hole(facet);
    }
    return facet;
}

// An edge between a hole and ground is ground: takes the first solid triangle that also touches the place.
fn tg_ground_beside_hole(hole: TgFacet) -> TgFacet {
    let own = hole.place;
    var ground = hole;
    for (var candidate = 0u; (candidate < tg_always_rolled(8u)) & ground.is_hole; candidate++) {
        let step = vec2((candidate & 2u) != 0u, (candidate & 4u) != 0u);
        let is_first = (candidate & 1u) == 0u;
        var place = TgPlace(
            own.i + u32(step.x),
            own.j + u32(step.y),
            select(own.u, 0.0, step.x),
            select(own.v, 0.0, step.y),
        );
        let x_touches = !step.x || (own.u == 1.0 && place.i < tg_grid.x.cells);
        let z_touches = !step.y || (own.v == 1.0 && place.j < tg_grid.z.cells);
        if x_touches && z_touches {
            let cell = tg_load_cell(place);
            let diagonal = tg_diagonal_at(cell, place.u);
            let v = place.v;
            place.v = select(max(v, diagonal), min(v, diagonal), is_first);
            let facet = tg_facet_of(place, cell, is_first);
            if abs(tg_sub(place.v, v)) <= TG_DIAGONAL_SLACK {
                ground = facet;
            }
        }
    }
    return ground;
}

// Of a facet that is no hole.
fn tg_height(facet: TgFacet) -> f32 {
    return tg_interpolate(tg_weights(facet), bitcast<vec3<f32>>(tg_corner_words(facet, facet.cell.samples)));
}

// The rest is the shader's own.

fn tg_axis(axis: u32) -> TgAxis {
    if axis == 0u {
        return tg_grid.x;
    }
    return tg_grid.z;
}

fn tg_is(known: u32, found: bool) -> bool {
    return (known == TG_ALWAYS) | ((known == TG_MAYBE) & found);
}

// From 0 at a power-of-two spacing, each cell's width is that spacing, and its reciprocal is exact.
fn tg_scales_exactly(axis: TgAxis) -> bool {
    return tg_is(TG_SCALES_EXACTLY, (bitcast<u32>(axis.origin) | (bitcast<u32>(axis.spacing) << 9u)) == 0u);
}

fn tg_is_solid(flags: u32, is_first: bool, samples: vec3<u32>) -> bool {
    return ((flags & select(TG_SECOND_IS_HOLE, TG_FIRST_IS_HOLE, is_first)) == 0u) & tg_are_finite(samples);
}

fn tg_corner_words(facet: TgFacet, at: vec4<u32>) -> vec3<u32> {
    return vec3(
        select(at[0], at[1], facet.cell.is_anti & !facet.is_first),
        select(at[2], at[1], facet.is_first),
        select(at[3], at[2], facet.cell.is_anti & facet.is_first),
    );
}

// A missing one is 0.
fn tg_cell_heights(cell: TgCell) -> vec4<f32> {
    return bitcast<vec4<f32>>(select(cell.samples, vec4(0u), (cell.samples & vec4(TG_INFINITY)) == vec4(TG_INFINITY)));
}

fn tg_facet(point: vec2<u32>) -> TgFacet {
    let place = tg_locate(point);
    return tg_find_facet(place, tg_load_cell(place));
}
