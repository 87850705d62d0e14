// Where the samples and the flags of a whole grid lie: row by row. grid.wgsl reads them through this, or through pages.wgsl.

// The layout of the packed words.
const TG_AXIS_WORDS = 5u;
const TG_PARITY_AT = 10u;
const TG_FLAGS_AT = 13u;
const TG_PYRAMID_AT = 14u;
// For 16-bit samples: a scale that is not 0, an offset, and the value of a missing one.
const TG_CODING_AT = 16u;
const TG_HEIGHTS_AT = 32u;

struct TgAxis {
    origin: f32,
    spacing: f32,
    reciprocal: f32,
    end: f32,
    cells: u32,
}

// What every query needs of the packed words. Compilers read a storage buffer again each time that they are told to.
struct TgGridHeader {
    x: TgAxis,
    z: TgAxis,
    parity: vec3<u32>,
    flags_at: u32,
    pyramid_at: u32,
    coding: vec3<u32>,
}

var<private> tg_grid: TgGridHeader;

// Comes before any other function here.
fn tg_grid_read_header() {
    tg_grid = TgGridHeader(
        tg_read_axis(0u),
        tg_read_axis(TG_AXIS_WORDS),
        tg_three(TG_PARITY_AT),
        tg_ground(TG_FLAGS_AT),
        tg_ground(TG_PYRAMID_AT),
        tg_three(TG_CODING_AT),
    );
}

fn tg_read_axis(at: u32) -> TgAxis {
    let floats = bitcast<vec4<f32>>(vec4(tg_three(at), tg_ground(at + 3u)));
    return TgAxis(floats[0], floats[1], floats[2], floats[3], tg_ground(at + 4u));
}

fn tg_line_at(axis: TgAxis, index: f32) -> f32 {
    return tg_add(axis.origin, tg_mul(index, axis.spacing));
}

// A cell's own flags, with the grid's pattern of diagonals in TG_FLIPPED.
fn tg_flags(i: u32, j: u32) -> u32 {
    var flags = 0u;
    if tg_is(TG_HAS_FLAGS, tg_grid.flags_at != 0u) {
        let cell = j * tg_grid.x.cells + i;
        flags = tg_ground(tg_grid.flags_at + (cell >> 3u)) >> ((cell & 7u) << 2u);
    }
    let parity = (i & tg_grid.parity[0]) ^ (j & tg_grid.parity[1]) ^ tg_grid.parity[2];
    return flags ^ select(parity & TG_FLIPPED, 0u, TG_IS_MIXED == TG_NEVER);
}

fn tg_sample(column: u32, row: u32) -> u32 {
    return tg_samples(vec3(row * (tg_grid.x.cells + 1u) + column)).x;
}

// At corners 00, 10, 01 and 11.
fn tg_heights_of(i: u32, j: u32) -> vec4<u32> {
    let width = tg_grid.x.cells + 1u;
    let first = j * width + i;
    return vec4(tg_samples(vec3(first, first + 1u, first + width)), tg_samples(vec3(first + width + 1u)).x);
}

fn tg_decode(words: vec3<u32>, indices: vec3<u32>) -> vec3<u32> {
    let values = (words >> ((indices & vec3(1u)) << vec3(4u))) & vec3(0xffffu);
    let coding = bitcast<vec3<f32>>(tg_grid.coding);
    let heights = tg_plus(tg_mul3(vec3<f32>(values), coding.xxx), coding.yyy);
    return select(bitcast<vec3<u32>>(heights), vec3(TG_HOLE), values == tg_grid.coding.zzz);
}

fn tg_triangle_index(facet: TgFacet) -> u32 {
    return 2u * (facet.place.j * tg_grid.x.cells + facet.place.i) + u32(!facet.is_first);
}

// Three at once, so that their loads start together.
fn tg_samples(indices: vec3<u32>) -> vec3<u32> {
    let is_narrow = tg_is(TG_IS_NARROW, tg_grid.coding[0] != 0u);
    let at = TG_HEIGHTS_AT + (indices >> vec3(u32(is_narrow)));
    var samples = vec3(tg_ground(at.x), tg_ground(at.y), tg_ground(at.z));
    if is_narrow {
        samples = tg_decode(samples, indices);
    }
    return samples;
}
