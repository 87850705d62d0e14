// The height of a heightfield under a point. Twin of src/kernel/grid.rs.

// The layout of the packed words.
const TG_AXIS_WORDS = 5u;
const TG_PARITY_AT = 10u;
const TG_FLAGS_AT = 13u;
const TG_PYRAMID_AT = 14u;
// For 16-bit samples: a scale that is not 0, an offset, and the value of a missing one.
const TG_CODING_AT = 16u;
const TG_HEIGHTS_AT = 32u;

const TG_FLIPPED = 1u;
const TG_FIRST_IS_HOLE = 2u;
const TG_SECOND_IS_HOLE = 4u;

// Adding and subtracting 2^23 rounds a smaller positive number to an integer.
const TG_ROUNDER = 8388608.0;
// How far rounding can move a point across its cell's diagonal: 8 steps of 2^-24.
const TG_DIAGONAL_SLACK = 0x1p-21f;

struct TgAxis {
    origin: f32,
    spacing: f32,
    reciprocal: f32,
    end: f32,
    cells: u32,
}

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
    // At corners 00, 10, 01 and 11. A missing one is 0 here.
    heights: vec4<f32>,
    // 1 where a corner is missing.
    missing: vec4<f32>,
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

// What every query needs of the packed words. Compilers read a storage buffer again each time that they are told to.
struct TgGridHeader {
    axes: array<TgAxis, 2>,
    parity: vec3<u32>,
    flags_at: u32,
    pyramid_at: u32,
    coding: vec3<u32>,
}

var<private> tg_grid_header: TgGridHeader;

fn tg_is_inside(point: vec2<u32>) -> bool {
    return tg_is_on_axis(tg_axis(0u), point.x) && tg_is_on_axis(tg_axis(1u), point.y);
}

fn tg_is_on_axis(axis: TgAxis, at: u32) -> bool {
    return tg_rank(bitcast<u32>(axis.origin)) <= tg_rank(at) && tg_rank(at) <= tg_rank(bitcast<u32>(axis.end));
}

fn tg_locate(point: vec2<u32>) -> TgPlace {
    let x = tg_locate_on_axis(tg_axis(0u), point.x);
    let z = tg_locate_on_axis(tg_axis(1u), point.y);
    return TgPlace(x.cell, z.cell, x.fraction, z.fraction);
}

// A grid line belongs to the cell before it, so that the lowest triangle index answers for every edge.
fn tg_locate_on_axis(axis: TgAxis, bits: u32) -> TgSpan {
    let at = bitcast<f32>(bits);
    let guess = tg_mul(tg_sub(at, axis.origin), axis.reciprocal);
    let nearest = max(u32(tg_sub(tg_add(guess, TG_ROUNDER), TG_ROUNDER)), 1u);
    let cell = nearest - u32(tg_rank(bits) <= tg_rank(bitcast<u32>(tg_grid_line(axis, nearest))));
    let start = tg_grid_line(axis, cell);
    var fraction = tg_sub(at, start);
    if tg_scales_exactly(axis) {
        fraction = tg_mul(fraction, axis.reciprocal);
    } else {
        fraction = tg_divide(fraction, tg_sub(tg_grid_line(axis, cell + 1u), start));
    }
    // This rounds to a multiple of 2^-24, which makes every weight exact.
    return TgSpan(cell, tg_sub(1.0, tg_sub(1.0, fraction)));
}

fn tg_grid_line(axis: TgAxis, index: u32) -> f32 {
    return tg_add(axis.origin, tg_mul(f32(index), axis.spacing));
}

fn tg_sample(column: u32, row: u32) -> u32 {
    let index = row * (tg_axis(0u).cells + 1u) + column;
    let word = tg_word_of(index);
    return select(word, tg_decode(word, index), tg_is_narrow());
}

// At corners 00, 10, 01 and 11. All four loads start before the one branch.
fn tg_heights_of(i: u32, j: u32) -> vec4<u32> {
    let width = tg_axis(0u).cells + 1u;
    let at = j * width + i + vec4(0u, 1u, width, width + 1u);
    let words = vec4(tg_word_of(at.x), tg_word_of(at.y), tg_word_of(at.z), tg_word_of(at.w));
    if tg_is_narrow() {
        return vec4(tg_decode(words.x, at.x), tg_decode(words.y, at.y), tg_decode(words.z, at.z), tg_decode(words.w, at.w));
    }
    return words;
}

fn tg_decode(word: u32, sample_index: u32) -> u32 {
    let value = (word >> ((sample_index & 1u) << 4u)) & 0xffffu;
    let height = tg_add(tg_mul(f32(value), bitcast<f32>(tg_grid_header.coding[0])), bitcast<f32>(tg_grid_header.coding[1]));
    return select(bitcast<u32>(tg_flush(height)), TG_HOLE, value == tg_grid_header.coding[2]);
}

fn tg_load_cell(place: TgPlace) -> TgCell {
    let i = place.i;
    let j = place.j;
    let samples = tg_heights_of(i, j);
    let missing = (samples & vec4(TG_INFINITY)) == vec4(TG_INFINITY);

    var flags = 0u;
    let flags_at = tg_grid_header.flags_at;
    if flags_at != 0u {
        let cell = j * tg_axis(0u).cells + i;
        flags = tg_ground(flags_at + (cell >> 3u)) >> ((cell & 7u) << 2u);
    }
    let parity = (i & tg_grid_header.parity[0]) ^ (j & tg_grid_header.parity[1]) ^ tg_grid_header.parity[2];
    let is_anti = ((parity ^ flags) & TG_FLIPPED) != 0u;
    return TgCell(bitcast<vec4<f32>>(select(samples, vec4(0u), missing)), vec4<f32>(missing), is_anti, flags);
}

// The v at which the diagonal crosses u.
fn tg_diagonal_at(cell: TgCell, u: f32) -> f32 {
    return select(u, tg_sub(1.0, u), cell.is_anti);
}

fn tg_facet_of(place: TgPlace, cell: TgCell, is_first: bool) -> TgFacet {
    var facet = TgFacet(place, cell, is_first, false);
    let is_removed = (cell.flags & select(TG_SECOND_IS_HOLE, TG_FIRST_IS_HOLE, is_first)) != 0u;
    facet.is_hole = is_removed || any(tg_corners(facet, cell.missing) != vec3(0.0));
    return facet;
}

// Picks the triangle's three from values at corners 00, 10, 01 and 11, keeping their order.
fn tg_corners(facet: TgFacet, at: vec4<f32>) -> vec3<f32> {
    return vec3(
        select(at[0], at[1], facet.cell.is_anti && !facet.is_first),
        select(at[2], at[1], facet.is_first),
        select(at[3], at[2], facet.cell.is_anti && facet.is_first),
    );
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
    let facet = tg_facet_of(place, cell, place.v <= diagonal);
    let on_edge = place.u == 1.0 || place.v == 1.0 || abs(tg_sub(place.v, diagonal)) <= TG_DIAGONAL_SLACK;
    if facet.is_hole && on_edge {
        return tg_ground_beside_hole(facet);
    }
    return facet;
}

// An edge between a hole and ground is ground: takes the first solid triangle that also touches the place.
fn tg_ground_beside_hole(hole: TgFacet) -> TgFacet {
    let own = hole.place;
    for (var candidate = 0u; candidate < 8u; candidate++) {
        let step = vec2((candidate & 2u) != 0u, (candidate & 4u) != 0u);
        let is_first = (candidate & 1u) == 0u;
        var place = TgPlace(
            own.i + u32(step.x),
            own.j + u32(step.y),
            select(own.u, 0.0, step.x),
            select(own.v, 0.0, step.y),
        );
        let x_touches = !step.x || (own.u == 1.0 && place.i < tg_axis(0u).cells);
        let z_touches = !step.y || (own.v == 1.0 && place.j < tg_axis(1u).cells);
        if x_touches && z_touches {
            let cell = tg_load_cell(place);
            let diagonal = tg_diagonal_at(cell, place.u);
            let v = place.v;
            place.v = select(max(v, diagonal), min(v, diagonal), is_first);
            let facet = tg_facet_of(place, cell, is_first);
            if abs(tg_sub(place.v, v)) <= TG_DIAGONAL_SLACK && !facet.is_hole {
                return facet;
            }
        }
    }
    return hole;
}

fn tg_height(facet: TgFacet) -> u32 {
    let height = tg_interpolate(tg_weights(facet), tg_corners(facet, facet.cell.heights));
    return select(bitcast<u32>(height), TG_HOLE, facet.is_hole);
}

// The rest is the shader's own.

// Comes before any other function here.
fn tg_grid_read_header() {
    let axes = array(tg_read_axis(0u), tg_read_axis(TG_AXIS_WORDS));
    tg_grid_header = TgGridHeader(axes, tg_three(TG_PARITY_AT), tg_ground(TG_FLAGS_AT), tg_ground(TG_PYRAMID_AT), tg_three(TG_CODING_AT));
}

fn tg_read_axis(at: u32) -> TgAxis {
    let floats = bitcast<vec4<f32>>(vec4(tg_three(at), tg_ground(at + 3u)));
    return TgAxis(floats[0], floats[1], floats[2], floats[3], tg_ground(at + 4u));
}

fn tg_axis(axis: u32) -> TgAxis {
    if axis == 0u {
        return tg_grid_header.axes[0];
    }
    return tg_grid_header.axes[1];
}

// From 0 at a power-of-two spacing, each cell's width is that spacing, and its reciprocal is exact.
fn tg_scales_exactly(axis: TgAxis) -> bool {
    return (bitcast<u32>(axis.origin) | (bitcast<u32>(axis.spacing) << 9u)) == 0u;
}

fn tg_is_narrow() -> bool {
    return tg_grid_header.coding[0] != 0u;
}

fn tg_word_of(sample_index: u32) -> u32 {
    return tg_ground(TG_HEIGHTS_AT + (sample_index >> u32(tg_is_narrow())));
}
