// The ordinary step over a grid: a point that crosses a few triangles, or a sphere that stays over one.
// Twin of src/kernel/glide.rs.

const TG_MOST_TRIANGLES = 6u;
const TG_STEEPEST = 16.0;
// A particle goes this share of a cell past an edge, so that it is plainly over the next triangle.
const TG_OVERSHOOT = 0x1p-14f;
const TG_PAST_THE_EDGE = vec3(-0x1p-13f);

// One triangle, measured from its right angle in shares of its two sides.
struct TgPatch {
    facet: TgFacet,
    // Along x and z: one over the cell's width, negative where the side runs backward.
    per_unit: vec2<f32>,
    // Where the particle is along each side, and how high over the plane.
    shares: vec2<f32>,
    height: f32,
    normal: vec3<f32>,
    is_gentle: bool,
    bounds: mat2x3<f32>,
}

fn tg_glide(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgGlided {
    let previous = glider.previous;
    if !tg_is_inside(bitcast<vec2<u32>>(previous.xz)) {
        return TgGlided();
    }
    let asked = tg_minus(glider.position, previous);
    let stride = tg_add(glider.travel, glider.radius);
    let graze = tg_mul(glider.travel, TG_GRAZE);
    let is_point = glider.radius == 0.0;
    let place = tg_locate(bitcast<vec2<u32>>(previous.xz));
    var cell = vec2(place.i, place.j);
    var offset = vec3(0.0);
    var motion = asked;
    var weight = 0.0;
    var outcome = TgOutcome(false, previous, glider.velocity, 0u, vec3(0.0), vec3(0.0), 0u, false);
    var is_settled = false;
    for (var crossed = 0u; crossed < tg_always_rolled(TG_MOST_TRIANGLES); crossed++) {
        let under = tg_new_patch(cell, previous, offset);
        if !under.is_gentle || under.facet.is_hole || (moving.has_moved && !tg_is_unmoved(under.facet)) {
            break;
        }
        let normal = under.normal;
        let skin = tg_skin(normal, under.bounds, stride);
        let margins = tg_margins(under, glider.radius, stride);
        var gap = tg_flush(tg_sub(tg_mul(under.height, normal.y), glider.radius));
        var shares = under.shares;
        // A clamped start may be under the plane by rounding. So may one that is truly on the other side.
        let least = tg_mul(skin, select(-1.0, 0.5, rule.is_two_sided));
        if crossed == 0u && (gap < least || !(is_point || all(tg_sides(shares) >= margins))) {
            break;
        }

        let inward = tg_negated(tg_dot(normal, motion));
        if graze < inward && tg_sub(gap, inward) < tg_add(skin, skin) {
            let is_near = gap <= tg_add(skin, skin);
            let t = select(min(tg_divide(tg_flush(tg_sub(gap, skin)), inward), 1.0), 0.0, is_near);
            let met = tg_moved(under, shares, tg_times(motion, t));
            if all(tg_sides(met) >= TG_PAST_THE_EDGE) {
                weight = select(weight, inward, is_near && tg_mul(skin, 0.25) <= gap && crossed == 0u);
                let is_soft = weight > 0.0 && tg_negated(tg_dot(normal, asked)) <= tg_mul(weight, TG_SOFT);
                weight = select(0.0, weight, is_soft);
                let turned = tg_turned_by(mat2x3(tg_times(motion, tg_sub(1.0, t)), outcome.velocity), normal, is_soft, rule);
                let is_in_crease = tg_dot(outcome.normal, turned[0]) < tg_negated(graze) || tg_is_wedged(asked, outcome.normal, normal, graze);
                if is_in_crease || !(is_point || all(tg_sides(met) >= margins)) {
                    break;
                }
                let reached = tg_plus(offset, tg_times(motion, t));
                let left = tg_flush(tg_sub(gap, tg_mul(inward, t)));
                let moves = tg_largest_magnitude(turned[0]) > 0.0;
                let triangle = tg_triangle_index(under.facet);
                // An overshoot into a crease leaves it under the next plane.
                let point = tg_raised(reached, left < tg_mul(skin, 0.25), tg_sub(skin, left), normal);
                outcome = TgOutcome(true, previous, turned[1], outcome.impacts + 1u, tg_plus(previous, point), normal, triangle, false);
                offset = tg_raised(reached, moves, tg_sub(skin, left), normal);
                gap = select(left, skin, moves);
                motion = turned[0];
                shares = met;
            }
        }

        let here = tg_sides(shares);
        let there = tg_sides(tg_moved(under, shares, motion));
        if all(there >= margins) {
            gap = tg_flush(tg_add(gap, tg_dot(normal, motion)));
            let is_too_near = gap < tg_mul(skin, 0.75);
            outcome.position = tg_plus(previous, tg_raised(tg_plus(offset, motion), is_too_near, tg_sub(skin, gap), normal));
            outcome.is_changed = outcome.is_changed || is_too_near;
            is_settled = !tg_is_near_water(outcome.position.y, glider, rule.water);
            break;
        }
        if !is_point || all(there >= TG_PAST_THE_EDGE) {
            break;
        }
        let gone = tg_times(motion, tg_exit(here, there));
        let left_at = tg_moved(under, shares, gone);
        let fractions = vec2(under.facet.place.u, under.facet.place.v);
        let change = tg_minus(left_at.xyy, under.shares.xyy);
        let along = select(change.xy, tg_reversed(change).xy, under.per_unit < vec2(0.0));
        let next = vec2<i32>(cell) + vec2<i32>(floor(vec2(tg_add(fractions.x, along.x), tg_add(fractions.y, along.y))));
        cell = bitcast<vec2<u32>>(next);
        // Beside a vertex, the overshoot could skip a triangle.
        if any(tg_sides(left_at) >= vec3(1.0 - 4.0 * TG_OVERSHOOT)) || any(cell >= vec2(tg_grid.x.cells, tg_grid.z.cells)) {
            break;
        }
        offset = tg_plus(offset, gone);
        motion = tg_minus(motion, gone);
    }
    return TgGlided(is_settled, outcome);
}

// The triangle of a cell that lies under previous + offset.
fn tg_new_patch(at: vec2<u32>, previous: vec3<f32>, offset: vec3<f32>) -> TgPatch {
    let x = vec2(tg_grid_line(tg_grid.x, at.x), tg_grid_line(tg_grid.x, at.x + 1u));
    let z = vec2(tg_grid_line(tg_grid.z, at.y), tg_grid_line(tg_grid.z, at.y + 1u));
    var per_unit = vec2(tg_divide(1.0, tg_sub(x[1], x[0])), tg_divide(1.0, tg_sub(z[1], z[0])));
    let u = tg_flush(tg_mul(tg_flush(tg_add(tg_sub(previous.x, x[0]), offset.x)), per_unit.x));
    let v = tg_flush(tg_mul(tg_flush(tg_add(tg_sub(previous.z, z[0]), offset.z)), per_unit.y));
    let place = TgPlace(at.x, at.y, u, v);
    let cell = tg_load_cell(place);
    let is_first = v <= tg_diagonal_at(cell, u);

    // The right angle is on the cell's far row for a second triangle, and then the diagonal says in which column.
    let is_right = is_first != cell.is_anti;
    let heights = tg_cell_heights(cell);
    let row = select(heights.zw, heights.xy, is_first);
    let column = select(heights.xz, heights.yw, is_right);
    let corners = vec3(select(row, row.yx, is_right), select(column[0], column[1], is_first));
    let rises = tg_minus(corners.yzz, corners.xxx).xy;
    let shares = vec2(select(u, tg_sub(1.0, u), is_right), select(tg_sub(1.0, v), v, is_first));
    per_unit = select(per_unit, tg_reversed(per_unit.xyy).xy, vec2(is_right, !is_first));

    let slopes = tg_flushed(vec3(tg_mul(rises.x, per_unit.x), -1.0, tg_mul(rises.y, per_unit.y)));
    let upright = tg_divide(1.0, tg_root(tg_add(tg_add(tg_mul(slopes.x, slopes.x), tg_mul(slopes.z, slopes.z)), 1.0)));
    let ground = tg_flush(tg_add(tg_mul(shares.x, rises.x), tg_mul(shares.y, rises.y)));
    return TgPatch(
        tg_facet_of(place, cell, is_first),
        per_unit,
        shares,
        tg_flush(tg_sub(tg_add(tg_sub(previous.y, corners.x), offset.y), ground)),
        tg_times(tg_reversed(slopes), upright),
        tg_largest_magnitude(slopes) <= TG_STEEPEST,
        mat2x3(x[0], min(min(corners.x, corners.y), corners.z), z[0], x[1], max(max(corners.x, corners.y), corners.z), z[1]),
    );
}

fn tg_moved(under: TgPatch, shares: vec2<f32>, by: vec3<f32>) -> vec2<f32> {
    return tg_plus(shares.xyy, tg_flushed(vec2(tg_mul(by.x, under.per_unit.x), tg_mul(by.z, under.per_unit.y)).xyy)).xy;
}

// How far inside each side a point must end for rounding to leave it there, or a sphere must stay.
fn tg_margins(under: TgPatch, radius: f32, stride: f32) -> vec3<f32> {
    let place = tg_farthest(under.bounds);
    let reach = select(tg_add(radius, tg_zone(under.bounds, stride)), 0.0, radius == 0.0);
    let a = tg_add(tg_mul(tg_flush(tg_add(reach, tg_mul(place.x, 0x1p-22f))), abs(under.per_unit.x)), 0x1p-17f);
    let b = tg_add(tg_mul(tg_flush(tg_add(reach, tg_mul(place.z, 0x1p-22f))), abs(under.per_unit.y)), 0x1p-17f);
    return vec3(a, b, tg_add(a, b));
}

// How far inside each of the three sides.
fn tg_sides(shares: vec2<f32>) -> vec3<f32> {
    return vec3(shares, tg_sub(tg_sub(1.0, shares.x), shares.y));
}

// When a path is just past any side, or 1 if it never is.
fn tg_exit(here: vec3<f32>, there: vec3<f32>) -> f32 {
    var ends = mat2x3(here, there);
    var first = TG_NOWHERE;
    for (var k = 0u; k < tg_rolled(3u); k++) {
        let t = tg_divide(max(tg_flush(tg_add(ends[0].x, TG_OVERSHOOT)), 0.0), tg_sub(ends[0].x, ends[1].x));
        first = min(first, select(1.0, t, (ends[1].x < -TG_OVERSHOOT) & (ends[1].x < ends[0].x)));
        ends = mat2x3(ends[0].yzx, ends[1].yzx);
    }
    return first;
}

// Moves straight up, if it is wanted, so as to gain a distance along the normal.
fn tg_raised(at: vec3<f32>, is_wanted: bool, gain: f32, normal: vec3<f32>) -> vec3<f32> {
    return vec3(at.x, select(at.y, tg_flush(tg_add(at.y, tg_divide(tg_flush(gain), normal.y))), is_wanted), at.z);
}

// The motion and the velocity after an impact.
fn tg_turned_by(both: mat2x3<f32>, normal: vec3<f32>, is_soft: bool, rule: TgCollision) -> mat2x3<f32> {
    var turned = mat2x3<f32>();
    if rule.response == TG_REBOUND {
        let after = tg_rebounds(both, normal, select(rule.restitution, 0.0, is_soft), rule.friction);
        turned = mat2x3(select(after.both[0], vec3(0.0), after.is_gripped), after.both[1]);
    }
    return turned;
}

fn tg_is_unmoved(facet: TgFacet) -> bool {
    tg_reads_last_pose = true;
    let was = tg_load_cell(facet.place);
    tg_reads_last_pose = false;
    return all(was.samples == facet.cell.samples) & tg_are_finite(was.samples.xyz) & tg_is_finite(was.samples.w);
}
