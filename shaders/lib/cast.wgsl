// The first contact of a point or a sphere on its way across any ground. Twin of src/kernel/cast.rs.
//
// The ground's own height says on which side of a surface each end lies. An end too near for the crossing test to
// agree is nudged further to that side. So a clamped point is never buried, and a buried end is never reached unseen.

// From farther out, products would overflow.
const TG_FARTHEST_START = 0x1p32f;
const TG_MAX_MAGNITUDE = 1e9f;

struct TgSegment {
    start: vec3<u32>,
    radius: u32,
    // The end, or a ray's direction.
    aim: vec3<u32>,
    is_ray: bool,
}

// A cast, and what the ground has said of its ends.
struct TgPath {
    start: vec3<f32>,
    end: vec3<f32>,
    radius: f32,
    is_ray: bool,
    // Of the start and of the end.
    lifts: vec2<f32>,
    // The triangle on which it starts, and that on which it ends; or for a vertical line, the first in its way.
    leaves: u32,
    reaches: TgFound,
}

struct TgImpact {
    hit: TgHit,
    // If it came from above, by how much its point may be out. Else negative.
    error: f32,
}

// With `any`, the impact returned need not be the first, and only says that there is one.
fn tg_cast(segment: TgSegment, any: bool, with_spheres: bool) -> TgHit {
    let is_radius = (tg_rank(segment.radius) >= 0) & (tg_rank(segment.radius) <= select(0, bitcast<i32>(TG_MAX_MAGNITUDE), with_spheres));
    if !(tg_are_finite(segment.start) & tg_are_finite(segment.aim) & is_radius) {
        return tg_no_hit(TG_NON_FINITE);
    }
    let start = tg_flushed(bitcast<vec3<f32>>(segment.start));
    let end = tg_flushed(bitcast<vec3<f32>>(segment.aim));
    let radius = select(0.0, tg_flush(bitcast<f32>(segment.radius)), with_spheres);
    // The ground is asked about both ends, and on a second turn about the impact. So a shader has one copy of that search.
    var asked = segment.start;
    var impact = TgImpact(tg_no_hit(0u), -1.0);
    loop {
        var path = TgPath(start, end, radius, segment.is_ray, vec2(0.0), TG_NOTHING.triangle, TG_NOTHING);
        var column: TgBracket;
        var refusal = 0u;
        for (var side = 0u; side < tg_always_rolled(2u); side++) {
            column = tg_bracket(asked);
            if impact.error >= 0.0 {
                break;
            }
            let spare = select(0.0, tg_mul(tg_largest_magnitude(tg_vector(path)), 0x1p-19f), side == 1u);
            let lift = tg_nudge(column, tg_flush(bitcast<f32>(asked.y)), tg_sub(spare, radius));
            if side == 1u {
                path.lifts[1] = lift;
                path.reaches = column.floor;
                break;
            }
            path.lifts[0] = lift;
            path.leaves = select(path.leaves, column.floor.triangle, tg_rank(tg_floor_height(column)) == tg_rank(asked.y));
            path.reaches = tg_cast_vertically(path, segment.aim.y, column);
            refusal = tg_refusal(path, column);
            if path.is_ray | tg_is_vertical(path) | (refusal != 0u) {
                break;
            }
            asked = segment.aim;
        }
        if impact.error >= 0.0 {
            impact.hit.point = tg_on_surface(bitcast<vec3<f32>>(asked), column, impact.error);
            break;
        } else if refusal != 0u {
            impact.hit = tg_no_hit(refusal);
            break;
        }
        impact = tg_impact(path, any, with_spheres);
        if impact.error < 0.0 {
            break;
        }
        asked = bitcast<vec3<u32>>(impact.hit.point);
    }
    return impact.hit;
}

// Whether, along some axis, all of the path is beyond all ground.
fn tg_stays_away(start: vec3<f32>, aim: vec3<f32>, is_ray: bool) -> bool {
    let least = select(TG_FARTHEST_START, 0.0, is_ray);
    return any((abs(start) > vec3(TG_FARTHEST_START)) & (select(aim, -aim, start < vec3(0.0)) >= vec3(least)));
}

// Straight up or down, a cast is a drop, to the bit. The key of the surface that it reaches is its height.
fn tg_cast_vertically(path: TgPath, aim: u32, here: TgBracket) -> TgFound {
    let rate = tg_vector(path).y;
    var found = here.roof;
    var is_reached = tg_rank(bitcast<u32>(found.key)) <= tg_rank(aim);
    if rate < 0.0 {
        found = here.floor;
        found.key = tg_negated(found.key);
        is_reached = tg_rank(aim) <= tg_rank(bitcast<u32>(found.key));
    }
    found.key = select(TG_NOWHERE, found.key, tg_is_vertical(path) & (rate != 0.0) & (abs(found.key) != TG_NOWHERE) & (is_reached | path.is_ray));
    return found;
}

// How far a position must rise, or sink, to be plainly on its own side of the nearest surface.
fn tg_nudge(column: TgBracket, height: f32, extra: f32) -> f32 {
    var surface = column.floor;
    var y = height;
    var lift = 0.0;
    for (var side = 0u; side < tg_rolled(2u); side++) {
        if (surface.key != TG_NOWHERE) & (lift == 0.0) {
            let gap = tg_flush(tg_add(tg_flush(surface.key), y));
            let short = max(tg_flush(tg_sub(tg_add(tg_clearance(surface), extra), gap)), 0.0);
            lift = select(short, tg_negated(short), side == 1u);
        }
        surface = column.roof;
        y = tg_negated(y);
    }
    return lift;
}

// More than the height formula and the crossing test can disagree by.
fn tg_clearance(surface: TgFound) -> f32 {
    let rise = tg_rise(tg_tree_corners(surface));
    return tg_add(tg_add(tg_mul(abs(tg_flush(surface.key)), 0x1p-22f), tg_mul(rise, 0x1p-18f)), 0x1p-40f);
}

// A segment that comes down to end exactly on the ground touches it there.
fn tg_arrival(path: TgPath, normal: vec3<f32>, nudges: f32) -> TgHit {
    if (tg_flush(tg_negated(path.reaches.key)) == path.end.y) & (tg_dot(tg_upward(normal), tg_vector(path)) < tg_mul(-2.0, nudges)) {
        return TgHit(path.end, bitcast<u32>(1.0f), normal, path.reaches.triangle);
    }
    return tg_no_hit(TG_CLEAR);
}

// Takes the exact line's crossing of the same triangle, unless that is so much later that it may hide another.
fn tg_without_nudges(exact: TgLine, crossing: f32, s: f32, nudges: f32, is_ray: bool) -> f32 {
    let is_taken = crossing <= tg_add(s, tg_mul(8.0, nudges));
    return select(s, tg_clamp(crossing, 0.0, select(exact.length, TG_FAR, is_ray)), is_taken);
}

// The point of an impact from above is never under the ground's own height, so a cast can start from it.
fn tg_on_surface(point: vec3<f32>, column: TgBracket, error: f32) -> vec3<f32> {
    let roof = column.roof;
    let over = tg_flush(tg_add(tg_flush(column.floor.key), point.y));
    let under = tg_flush(tg_sub(tg_flush(roof.key), point.y));
    if (roof.key != TG_NOWHERE) & (under < over) {
        return vec3(point.x, select(point.y, roof.key, under <= tg_add(error, tg_clearance(roof))), point.z);
    }
    return point;
}

// The rest is the shader's own.

fn tg_vector(path: TgPath) -> vec3<f32> {
    return select(tg_minus(path.end, path.start), path.end, path.is_ray);
}

fn tg_is_vertical(path: TgPath) -> bool {
    return (path.radius == 0.0) & all(tg_vector(path).xz == vec2(0.0));
}

// Why a path ends before it is followed, or 0.
fn tg_refusal(path: TgPath, here: TgBracket) -> u32 {
    let from_afar = select(TG_NON_FINITE, TG_CLEAR, tg_stays_away(path.start, path.end, path.is_ray));
    let refusal = select(0u, from_afar, tg_largest_magnitude(path.start) > TG_FARTHEST_START);
    return select(refusal, TG_STARTS_INSIDE, tg_floor_height(here) == TG_NOTHING_BELOW);
}

// The line between the nudged ends, or with `is_exact` between the ends themselves.
fn tg_line_of(path: TgPath, is_exact: bool) -> TgLine {
    let lifts = select(path.lifts, vec2(0.0), is_exact);
    let tilt = select(tg_flush(tg_sub(lifts[1], lifts[0])), 0.0, path.is_ray);
    let vector = tg_vector(path);
    return tg_new_line(path.start, lifts[0], vec3(vector.x, tg_flush(tg_add(vector.y, tilt)), vector.z));
}

// What tg_cast does between asking about the ends and about the impact.
fn tg_impact(path: TgPath, any: bool, with_spheres: bool) -> TgImpact {
    let nudges = tg_add(abs(path.lifts[0]), abs(path.lifts[1]));
    // The nudged line is searched. Then the same code crosses the exact line with the triangle that it has found.
    var search = TgCasting(TG_NOTHING, vec3(0.0));
    var crossing = TG_NOWHERE;
    var goes_on = !tg_is_vertical(path);
    while goes_on {
        let is_exact = search.best.key != TG_NOWHERE;
        let line = tg_line_of(path, is_exact);
        let farthest = select(select(min(line.length, TG_FAR), TG_FAR, path.is_ray), TG_NOWHERE, is_exact);
        let searched = tg_run_casting(line, path.radius, farthest, search.best, any, with_spheres);
        if is_exact {
            crossing = searched.best.key;
            break;
        }
        search = searched;
        goes_on = (search.best.key != TG_NOWHERE) & !any & (path.radius == 0.0) & (nudges != 0.0);
    }

    var found = search.best;
    let is_crossed = found.key != TG_NOWHERE;
    if !is_crossed {
        found = path.reaches;
    }
    var impact = TgImpact(tg_no_hit(select(TG_CLEAR, TG_STARTS_INSIDE, is_crossed)), -1.0);
    if (found.key != TG_NOWHERE) & (search.best.key != TG_OVERLAP) {
        impact.hit = TgHit(path.start, 0u, vec3(0.0), found.triangle);
        if !(is_crossed & any) {
            impact = tg_described(path, TgCasting(found, search.normal), is_crossed, crossing, nudges);
        }
    }
    return impact;
}

// `crossing` is the exact line's, if it has one.
fn tg_described(path: TgPath, search: TgCasting, is_crossed: bool, crossing: f32, nudges: f32) -> TgImpact {
    let found = search.best;
    let corners = tg_tree_corners(found);
    let own = tg_area_normal(corners);
    let normal = tg_unit(select(own, search.normal, tg_largest_magnitude(search.normal) > 0.0));
    let line = tg_line_of(path, false);
    let exact = tg_line_of(path, true);
    var hit = TgHit(vec3(path.start.x, found.key, path.start.z), 0u, normal, found.triangle);
    var error = -1.0;
    if tg_is_vertical(path) {
        hit.t = tg_t(exact, tg_divide(tg_flush(tg_sub(tg_flush(found.key), path.start.y)), exact.heading.y));
    } else if !is_crossed {
        hit = tg_arrival(path, normal, nudges);
    } else if path.radius > 0.0 {
        hit.point = tg_plus(path.start, tg_times(line.heading, found.key));
        hit.t = tg_t(line, found.key);
    } else {
        let nudged = tg_flush(tg_mul(found.key, tg_mul(line.scale, exact.length)));
        let s = select(tg_without_nudges(exact, crossing, nudged, nudges, path.is_ray), 0.0, found.triangle == path.leaves);
        hit.point = min(max(tg_plus(path.start, tg_times(exact.heading, s)), tg_lowest(corners)), tg_highest(corners));
        hit.t = tg_t(exact, s);
        let up = tg_upward(tg_rescaled(own));
        if (up.y > 0.0) & (tg_dot(up, line.heading) < 0.0) {
            error = tg_add(tg_mul(tg_add(tg_largest_magnitude(hit.point), s), 0x1p-18f), nudges);
        }
    }
    return TgImpact(hit, error);
}
