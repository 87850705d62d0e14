//! The files of `shaders/lib`, joined.

use super::Traits;

macro_rules! library {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../../../shaders/lib/", $file, ".wgsl"))),+)
    };
}

/// Either of these two gives the rest of the library `tg_add`, `tg_sub` and `tg_mul`.
pub(crate) const FENCED: &str = library!("fenced", "arithmetic", "operations");
pub(crate) const SOFT_FLOAT: &str = library!("soft_float", "arithmetic", "operations");

pub(crate) const SUBDIVISION: &str = library!("lattice", "subdivide");
pub(crate) const PUBLIC: &str = library!("public", "facade", "self_test");

const QUERIES: &str = library!(
    "words", "answer", "vector", "cover", "search", "rest", "drop", "ray", "sweep", "casting", "cast"
);
const PARTICLES: &str = library!("wide", "bearing", "leg", "meet", "response", "carry", "step", "collide");

/// A kind of ground: the word in the names of its functions, its tree, and what it adds to collisions.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    tree: &'static str,
    particles: &'static str,
}

const GRID: Kind = Kind {
    name: "grid",
    tree: library!("triangle", "grid", "grid_normal", "grid_tree"),
    particles: library!("headroom", "glide", "grid_particles"),
};
const MESH: Kind =
    Kind { name: "mesh", tree: library!("mesh_tree", "column"), particles: library!("mesh_particles") };

/// What the queries ask of any ground, as the `Tree` trait does of the kernels' own.
const TREE: [&str; 14] = [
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
];

/// And what collisions ask besides.
const PARTICLE_TREE: [&str; 4] = [
    "tree_bounds() -> mat2x3<f32>",
    "turning() -> f32",
    "overhang() -> f32",
    "short_cut(glider: TgGlider, moving: TgMoving, rule: TgCollision) -> TgGlided",
];

/// The kinds of ground that a shader can search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Grounds {
    Grids,
    Meshes,
    Both,
}

impl Grounds {
    pub fn only(is_mesh: bool) -> Self {
        if is_mesh { Self::Meshes } else { Self::Grids }
    }

    /// Drops and casts.
    pub fn queries(self, traits: Traits) -> String {
        let traits = (self != Self::Meshes).then(|| traits.text());
        self.joined(QUERIES, |kind| kind.tree, &TREE) + &traits.unwrap_or_default()
    }

    /// Collisions, which need the queries too.
    pub fn particles(self) -> String {
        self.joined(PARTICLES, |kind| kind.particles, &PARTICLE_TREE)
    }

    /// Each function of the interface calls that of the ground's own kind.
    fn joined(self, shared: &str, own: fn(Kind) -> &'static str, interface: &[&str]) -> String {
        let kinds: &[Kind] = match self {
            Self::Grids => &[GRID],
            Self::Meshes => &[MESH],
            Self::Both => &[GRID, MESH],
        };
        let mut text: String = kinds.iter().copied().map(own).chain([shared]).collect();
        for signature in interface {
            let (name, rest) = signature.split_once('(').unwrap_or_default();
            let arguments: Vec<_> =
                rest.split(", ").filter_map(|parameter| Some(parameter.split_once(':')?.0)).collect();
            let (name, verb) =
                (name.trim_start_matches("tree_"), if rest.contains("->") { "return " } else { "" });
            let call = |kind: &Kind| format!("{verb}tg_{}_{name}({});", kind.name, arguments.join(", "));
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
