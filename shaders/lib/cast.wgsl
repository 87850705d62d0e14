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

// With `any`, the impact returned need not be the first, and only says that there is one.
fn tg_cast(segment: TgSegment, any: bool, with_spheres: bool) -> TgHit {
    let is_radius = tg_rank(segment.radius) >= 0 && tg_rank(segment.radius) <= select(0, bitcast<i32>(TG_MAX_MAGNITUDE), with_spheres);
    if !(tg_are_finite(segment.start) && tg_are_finite(segment.aim) && is_radius) {
        return tg_no_hit(TG_NON_FINITE);
    }
    let here = tg_bracket(segment.start);
    if tg_floor_height(here) == TG_NOTHING_BELOW {
        return tg_no_hit(TG_STARTS_INSIDE);
    }
    let start = tg_flushed(bitcast<vec3<f32>>(segment.start));
    let end = tg_flushed(bitcast<vec3<f32>>(segment.aim));
    let radius = tg_flush(bitcast<f32>(segment.radius));
    if tg_largest_magnitude(start) > TG_FARTHEST_START {
        return tg_no_hit(select(TG_NON_FINITE, TG_CLEAR, tg_stays_away(start, end, segment.is_ray)));
    }
    let vector = select(tg_minus(end, start), end, segment.is_ray);
    let exact = tg_new_line(start, 0.0, vector);
    if radius == 0.0 && vector.x == 0.0 && vector.z == 0.0 {
        return tg_cast_vertically(segment, exact, here);
    }

    var there = TgBracket(TG_NOTHING, TG_NOTHING, TG_OUTSIDE);
    if !segment.is_ray {
        there = tg_bracket(segment.aim);
    }
    let start_lift = tg_nudge(here, start, tg_negated(radius));
    let end_lift = tg_nudge(there, end, tg_sub(tg_mul(tg_largest_magnitude(vector), 0x1p-19f), radius));
    let tilt = select(tg_flush(tg_sub(end_lift, start_lift)), 0.0, segment.is_ray);
    let line = tg_new_line(start, start_lift, tg_plus(vector, vec3(0.0, tilt, 0.0)));
    let nudges = tg_add(abs(start_lift), abs(end_lift));

    let search = tg_run_casting(line, radius, select(min(line.length, TG_FAR), TG_FAR, segment.is_ray), any, with_spheres);
    let found = search.best;
    if found.key == TG_NOWHERE {
        return tg_arrival(there, end, vector, nudges);
    }
    if found.key == TG_OVERLAP {
        return tg_no_hit(TG_STARTS_INSIDE);
    }
    let t = tg_t(line, found.key);
    if any {
        return TgHit(start, t, vec3(0.0), found.triangle);
    }
    let corners = tg_tree_corners(found);
    let own = tg_area_normal(corners);
    let normal = tg_unit(select(own, search.normal, tg_largest_magnitude(search.normal) > 0.0));
    if with_spheres && radius > 0.0 {
        return TgHit(tg_plus(start, tg_times(line.heading, found.key)), t, normal, found.triangle);
    }
    var s = tg_flush(tg_mul(found.key, tg_mul(line.scale, exact.length)));
    if found.triangle == here.floor.triangle && tg_rank(tg_floor_height(here)) == tg_rank(segment.start.y) {
        s = 0.0;
    } else if nudges != 0.0 {
        s = tg_without_nudges(exact, corners, s, nudges, segment.is_ray);
    }
    let point = tg_on_surface(tg_plus(start, tg_times(exact.heading, s)), line, corners, own, s, nudges);
    return TgHit(point, tg_t(exact, s), normal, found.triangle);
}

// Whether, along some axis, all of the path is beyond all ground.
fn tg_stays_away(start: vec3<f32>, aim: vec3<f32>, is_ray: bool) -> bool {
    let least = select(TG_FARTHEST_START, 0.0, is_ray);
    return any((abs(start) > vec3(TG_FARTHEST_START)) & (select(aim, -aim, start < vec3(0.0)) >= vec3(least)));
}

// Straight up or down, a cast is a drop, to the bit.
fn tg_cast_vertically(segment: TgSegment, line: TgLine, here: TgBracket) -> TgHit {
    let rate = line.heading.y;
    var found = here.roof;
    var height = found.key;
    var is_reached = tg_rank(bitcast<u32>(height)) <= tg_rank(segment.aim.y);
    if rate < 0.0 {
        found = here.floor;
        height = tg_negated(found.key);
        is_reached = tg_rank(segment.aim.y) <= tg_rank(bitcast<u32>(height));
    }
    if rate == 0.0 || found.key == TG_NOWHERE || !(is_reached || segment.is_ray) {
        return tg_no_hit(TG_CLEAR);
    }
    let t = tg_t(line, tg_divide(tg_flush(tg_sub(tg_flush(height), line.start.y)), rate));
    let normal = tg_unit(tg_area_normal(tg_tree_corners(found)));
    return TgHit(vec3(line.start.x, height, line.start.z), t, normal, found.triangle);
}

// How far a position must rise, or sink, to be plainly on its own side of the nearest surface.
fn tg_nudge(column: TgBracket, position: vec3<f32>, extra: f32) -> f32 {
    var surface = column.floor;
    var y = position.y;
    for (var side = 0u; side < 2u; side++) {
        if surface.key != TG_NOWHERE {
            let gap = tg_flush(tg_add(tg_flush(surface.key), y));
            let short = tg_flush(tg_sub(tg_add(tg_clearance(surface), extra), gap));
            if short > 0.0 {
                return select(short, tg_negated(short), side == 1u);
            }
        }
        surface = column.roof;
        y = tg_negated(y);
    }
    return 0.0;
}

// More than the height formula and the crossing test can disagree by.
fn tg_clearance(surface: TgFound) -> f32 {
    let rise = tg_rise(tg_tree_corners(surface));
    return tg_add(tg_add(tg_mul(abs(tg_flush(surface.key)), 0x1p-22f), tg_mul(rise, 0x1p-18f)), 0x1p-40f);
}

// A segment that comes down to end exactly on the ground touches it there.
fn tg_arrival(there: TgBracket, end: vec3<f32>, vector: vec3<f32>, nudges: f32) -> TgHit {
    if there.floor.key == TG_NOWHERE || tg_flush(tg_negated(there.floor.key)) != end.y {
        return tg_no_hit(TG_CLEAR);
    }
    let normal = tg_unit(tg_area_normal(tg_tree_corners(there.floor)));
    if tg_dot(tg_upward(normal), vector) < tg_mul(-2.0, nudges) {
        return TgHit(end, bitcast<u32>(1.0f), normal, there.floor.triangle);
    }
    return tg_no_hit(TG_CLEAR);
}

// Takes the exact line's crossing of the same triangle, unless that is so much later that it may hide another.
fn tg_without_nudges(exact: TgLine, corners: mat3x3<f32>, s: f32, nudges: f32, is_ray: bool) -> f32 {
    let crossing = tg_crossing(exact, corners);
    let is_taken = crossing.is_crossed && crossing.s <= tg_add(s, tg_mul(8.0, nudges));
    return select(s, tg_clamp(crossing.s, 0.0, select(exact.length, TG_FAR, is_ray)), is_taken);
}

// The point of impact. From above, it is never under the ground's own height, so a cast can start from it.
fn tg_on_surface(at: vec3<f32>, line: TgLine, corners: mat3x3<f32>, own: vec3<f32>, s: f32, nudges: f32) -> vec3<f32> {
    var point = min(max(at, tg_lowest(corners)), tg_highest(corners));
    let normal = tg_upward(tg_rescaled(own));
    if normal.y > 0.0 && tg_dot(normal, line.heading) < 0.0 {
        let column = tg_bracket(bitcast<vec3<u32>>(point));
        let roof = column.roof;
        let over = tg_flush(tg_add(tg_flush(column.floor.key), point.y));
        let under = tg_flush(tg_sub(tg_flush(roof.key), point.y));
        let error = tg_add(tg_mul(tg_add(tg_largest_magnitude(point), s), 0x1p-18f), nudges);
        if roof.key != TG_NOWHERE && under < over && under <= tg_add(error, tg_clearance(roof)) {
            point.y = roof.key;
        }
    }
    return point;
}
