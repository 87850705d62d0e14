//! The files of `shaders/lib`, joined.

use super::{Kind, Traits};

macro_rules! library {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../../../shaders/lib/", $file, ".wgsl"))),+)
    };
}

/// Either of these two gives the rest of the library `tg_add`, `tg_sub` and `tg_mul`.
pub(crate) const FENCED: &str = library!("fenced", "arithmetic", "operations");
pub(crate) const SOFT_FLOAT: &str = library!("soft_float", "arithmetic", "operations");

pub(crate) const SUBDIVISION: &str = library!("lattice", "subdivide");
pub(crate) const PATCHES: &str = library!("vector", "patch");
pub(crate) const PUBLIC: &str = library!("public", "facade", "self_test");
pub(crate) const PUBLIC_COLLISIONS: &str = library!("public_collisions", "collisions_facade");
pub(crate) const NO_COLLISIONS: &str = "fn tg_collision_passes(at: u32) -> bool { return false; }\n";

const QUERIES: &str = library!(
    "words", "answer", "vector", "cover", "search", "rest", "drop", "ray", "sweep", "casting", "cast"
);
const PARTICLES: &str = library!("wide", "bearing", "leg", "meet", "response", "carry", "step", "collide");

const GRID: &str = library!("triangle", "grid", "grid_normal");
const MESH: &str = library!("mesh_tree", "column");

fn tree_of(kind: Kind) -> String {
    match kind {
        Kind::Grid => [GRID, library!("dense", "grid_tree")].concat(),
        Kind::Mesh => MESH.into(),
        Kind::World => [GRID, MESH, library!("pages", "placed", "world_tree")].concat(),
    }
}

/// Drops onto limit surfaces, which need the queries too.
pub(crate) fn limits_of(kind: Kind) -> &'static str {
    match kind {
        Kind::World => library!("patch", "smooth", "world_limits"),
        _ => library!("patch", "smooth", "mesh_limits"),
    }
}

/// What a kind of ground adds to collisions.
fn particles_of(kind: Kind) -> String {
    match kind {
        Kind::Grid => library!("headroom", "glide", "grid_particles"),
        Kind::Mesh => library!("mesh_particles"),
        Kind::World => library!("glide", "world_particles"),
    }
    .into()
}

/// What the queries ask of any ground, as the `Tree` trait does of the kernels' own.
const TREE: [&str; 15] = [
    "read_header()",
    "tree_root() -> TgNode",
    "child(node: TgNode, child: u32) -> TgNode",
    "parent(node: TgNode) -> TgNode",
    "occupied(node: TgNode) -> u32",
    "branch(node: TgNode) -> TgBranch",
    "boxes(branch: TgBranch, child: u32) -> TgBox",
    "triangles(leaf: vec2<u32>, slot: u32) -> TgTriangle",
    "triangle_at(index: u32, place: u32) -> TgTriangle",
    "walk_to(found: TgFound) -> TgWalk",
    "nth_triangle(number: u32) -> TgTriangle",
    "bracket(position: vec3<u32>) -> TgBracket",
    "floor_under(position: vec3<u32>, is_topmost: bool) -> u32",
    "surface(floor: TgFound, point: vec2<u32>, is_smooth: bool) -> mat2x3<f32>",
    "precedes(found: TgFound, other: TgFound) -> bool",
];

/// And what collisions ask besides.
const PARTICLE_TREE: [&str; 5] = [
    "motion_near(glider: TgGlider, moving: TgMoving) -> TgMoving",
    "tree_bounds() -> mat2x3<f32>",
    "turning() -> f32",
    "overhang() -> f32",
    "short_cut(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgGlided",
];

/// The kinds of ground that a shader can search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Grounds {
    Only(Kind),
    GridsAndMeshes,
}

impl Grounds {
    /// Drops and casts.
    pub fn queries(self, traits: Traits) -> String {
        let traits = (self != Self::Only(Kind::Mesh)).then(|| traits.text());
        let depth = format!("const TG_IS_NESTED = {};\n", self == Self::Only(Kind::World));
        self.joined(QUERIES, tree_of, &TREE) + &traits.unwrap_or_default() + &depth
    }

    /// Collisions, which need the queries too.
    pub fn particles(self) -> String {
        self.joined(PARTICLES, particles_of, &PARTICLE_TREE)
    }

    /// Each function of the interface calls that of the ground's own kind.
    fn joined(self, shared: &str, own: fn(Kind) -> String, interface: &[&str]) -> String {
        let kinds: &[Kind] = match &self {
            Self::Only(kind) => std::slice::from_ref(kind),
            Self::GridsAndMeshes => &[Kind::Grid, Kind::Mesh],
        };
        let mut text = kinds.iter().copied().map(own).collect::<String>() + shared;
        for signature in interface {
            let (name, rest) = signature.split_once('(').unwrap_or_default();
            let arguments: Vec<_> =
                rest.split(", ").filter_map(|parameter| Some(parameter.split_once(':')?.0)).collect();
            let (name, verb) =
                (name.trim_start_matches("tree_"), if rest.contains("->") { "return " } else { "" });
            let call = |kind: &Kind| format!("{verb}tg_{}_{name}({});", kind.name(), arguments.join(", "));
            let body = match kinds {
                [grid, mesh] => {
                    format!("if tg_ground(TG_KIND_AT) == 0u {{ {} }} else {{ {} }}", call(grid), call(mesh))
                }
                _ => call(&kinds[0]),
            };
            text += &format!("fn tg_{signature} {{ {body} }}\n");
        }
        text
    }
}
