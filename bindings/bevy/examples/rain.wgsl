// Rain around the camera. A drop falls until it meets the ground, and then lies on the slope as a splash.

#import bevy_pbr::mesh_view_bindings::{globals, view}
#import trueground::{trueground_contact, TRUEGROUND_OK, TRUEGROUND_TOPMOST}

const SIDE = 60.0;
const FALL = 16.0;
const SPLASH = 4.0;

@vertex
fn vertex(@location(0) numbers: vec3<f32>) -> @builtin(position) vec4<f32> {
    let hash = (u32(numbers.x) * vec3(747796405u, 2891336453u, 277803737u)) ^ (vec3(u32(numbers.x * 0.37)) * 2654435769u);
    let random = vec3<f32>((hash * (hash >> vec3(15u))) >> vec3(8u)) / 16777216.0;
    let point = view.world_position.xz + SIDE * (fract(random.xz - view.world_position.xz / SIDE) - 0.5);
    let ground = trueground_contact(point.xxy, TRUEGROUND_TOPMOST, false);
    let above = FALL - (FALL + SPLASH) * fract(random.y + 0.4 * globals.time);

    let around = vec2(cos(2.1 * numbers.y), -sin(2.1 * numbers.y));
    var offset = view.world_from_view[0].xyz * 0.012 * (numbers.y - 1.0) + vec3(0.0, above + select(0.0, 0.5, numbers.y == 2.0), 0.0);
    if above < 0.0 {
        let level = vec3(around.x, 0.0, around.y) * -0.04 * above;
        offset = level + ground.normal * (0.02 - dot(level, ground.normal));
    }
    let corner = vec4(vec3(point.x, ground.height, point.y) + offset, 1.0);
    return select(vec4(0.0), view.clip_from_world * corner, ground.status == TRUEGROUND_OK);
}

@fragment
fn fragment() -> @location(0) vec4<f32> {
    return vec4(0.6, 0.75, 1.0, 1.0);
}
