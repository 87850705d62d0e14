// Follows trueground's library.

const SECONDS = 0.1;

struct Particle {
    previous: array<f32, 3>,
    position: array<f32, 3>,
    velocity: array<f32, 3>,
    impacts: u32,
}

struct Weather {
    low: vec3<f32>,
    width: f32,
    high: vec3<f32>,
    frame: u32,
}

@group(0) @binding(0) var<uniform> camera: mat4x4<f32>;
@group(0) @binding(1) var<storage, read> ground: array<u32>;
@group(0) @binding(2) var<storage, read> drawn: array<Particle>;
@group(0) @binding(3) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(4) var<uniform> weather: Weather;

fn trueground_word(index: u32) -> u32 {
    return ground[index];
}

fn vector(of_three: array<f32, 3>) -> vec3<f32> {
    return vec3(of_three[0], of_three[1], of_three[2]);
}

fn three(v: vec3<f32>) -> array<f32, 3> {
    return array(v.x, v.y, v.z);
}

fn random(seed: u32) -> vec4<f32> {
    var bits = (vec4(4u * seed) + vec4(0u, 1u, 2u, 3u)) * 0x9e3779b9u;
    bits = (bits ^ (bits >> vec4(16u))) * 0x85ebca6bu;
    bits = (bits ^ (bits >> vec4(13u))) * 0xc2b2ae35u;
    return vec4<f32>(bits >> vec4(8u)) / 16777216.0;
}

// A drop that has left the map, and now and then any other, falls anew.
@compute @workgroup_size(64)
fn fall(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&particles) {
        return;
    }
    var position = vector(particles[id.x].position);
    var velocity = vector(particles[id.x].velocity);
    let dice = random(id.x ^ (weather.frame * 0x9e3779b9u));
    let is_off = any(position.xz <= weather.low.xz) || any(position.xz >= weather.high.xz);
    if weather.frame == 0u || is_off || position.y < weather.low.y - 0.1 * weather.width || dice.w < 0.002 {
        position = mix(weather.low, weather.high, dice.xyz);
        position.y = weather.high.y + weather.width * (0.2 + 0.35 * dice.y);
        velocity = vec3(0.0, -0.08 * weather.width, 0.0);
    }
    velocity = 0.98 * velocity + vec3(0.0, -0.038 * weather.width * SECONDS, 0.0);
    particles[id.x] = Particle(three(position), three(position + SECONDS * velocity), three(velocity), 0u);
}

struct Corner {
    @builtin(position) clip: vec4<f32>,
    @location(0) data: vec3<f32>,
}

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32) -> Corner {
    let position = trueground_vertex(index);
    return Corner(camera * vec4(position, 1.0), (position - weather.low) / weather.width);
}

@fragment
fn ground_colour(corner: Corner) -> @location(0) vec4<f32> {
    let normal = normalize(cross(dpdy(corner.data), dpdx(corner.data)));
    let light = 0.12 + max(dot(normal, normalize(vec3(-0.8, 0.6, 0.1))), 0.0);
    return vec4(light * mix(vec3(0.42, 0.3, 0.2), vec3(0.7, 0.62, 0.5), saturate(corner.data.y * weather.width / max(weather.high.y - weather.low.y, 1e-9))), 1.0);
}

// A drop is drawn a little toward the camera, since it lies a hair above the ground.
@vertex
fn drop_vertex(@builtin(vertex_index) index: u32) -> Corner {
    let clip = camera * vec4(vector(drawn[index].position), 1.0) - vec4(0.0, 0.0, 8e-5 * weather.width, 0.0);
    return Corner(clip, vector(drawn[index].velocity) / weather.width);
}

@fragment
fn drop_colour(corner: Corner) -> @location(0) vec4<f32> {
    return mix(vec4(0.02, 0.3, 0.9, 0.25), vec4(0.5, 0.7, 1.0, 0.012), saturate(length(corner.data) * 25.0));
}
