//! The part of a mesh that is seen from above.

use glam::{DVec2, Vec3Swizzles};

use super::lattice::Area;
use super::source::Triangle;
use crate::base::Random;

/// A point within this share of the area from a line lies on it.
const HAIR: f64 = 1e-12;

/// A piece that is fewer hairs wide is left out: the faces over it could all miss it, and show what is beneath.
const THINNEST: f64 = 32.0;

/// A gap that is narrower, as a share of its coordinates, is the rounding of f32 where an edge meets two others.
const CRACK: f64 = 1e-6;

/// Tests for each triangle, after which a tangle is left as it is.
const PATIENCE: usize = 2000;

/// What is known of a block's triangles once the hidden ones are gone.
pub(super) struct Top {
    /// Whether each edge inside the area belongs to two of them.
    pub is_paired: bool,
    /// Whether any lay over another.
    pub overlaps: bool,
    /// The middle and the area of each convex piece that none covers.
    pub gaps: Vec<(DVec2, f64)>,
}

/// Keeps what is seen from above of anticlockwise triangles. The first `front` were wound one way in the mesh, and the
/// rest the other.
pub(super) fn keep_top(triangles: &mut Vec<Triangle>, front: usize, area: Area, noise: f64) -> Top {
    if let Some(layers @ ..=1) = layers(triangles, area) {
        let gaps = Vec::from_iter((layers == 0).then(|| middle_and_area(&area.corners())));
        return Top { is_paired: true, overlaps: false, gaps };
    }
    // Most of a closed sculpt is one whole sheet, well clear of its underside.
    let all = triangles.len();
    for (upper, lower) in [(0..front, front..all), (front..all, 0..front)] {
        let lowest =
            triangles[upper.clone()].as_flattened().iter().fold(f64::MAX, |low, corner| low.min(corner.y));
        let is_clear = triangles[lower.clone()].as_flattened().iter().all(|corner| corner.y <= lowest);
        if is_clear && layers(&triangles[upper], area) == Some(1) {
            triangles.drain(lower);
            return Top { is_paired: true, overlaps: true, gaps: Vec::new() };
        }
    }
    let mut gaps = Vec::new();
    Top { is_paired: false, overlaps: keep_visible(triangles, area, noise, &mut gaps), gaps }
}

/// How many layers anticlockwise triangles make over the area, if all are unbroken.
///
/// The number of layers changes only across an edge that no other triangle runs back along. Every other edge cancels
/// in a sum of hashes. So if that is zero, the layers can be counted at any one point.
fn layers(triangles: &[Triangle], area: Area) -> Option<u32> {
    // No vertex of a regular mesh is likely to lie here.
    let probe = area.low + (area.high - area.low) * DVec2::new(0.414_213_56, 0.732_050_81);
    let (mut unpaired, mut layers) = (0u64, 0);
    for triangle in triangles {
        let names =
            triangle.map(|corner| corner.to_array().into_iter().fold(0, |name, t| mix(name ^ t.to_bits())));
        let mut covers = true;
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let (a, b) = (triangle[from].xz(), triangle[to].xz());
            let directed = |from: usize, to: usize| mix(names[from].wrapping_add(names[to].rotate_left(17)));
            if Area::around([a, b]).enters(area) {
                unpaired = unpaired.wrapping_add(directed(from, to)).wrapping_sub(directed(to, from));
            }
            covers &= (b - a).perp_dot(probe - a) >= 0.0;
        }
        layers += u32::from(covers);
    }
    (unpaired == 0).then_some(layers)
}

#[inline]
fn mix(bits: u64) -> u64 {
    let product = u128::from(bits ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// Cuts anticlockwise triangles down to what no other hides, and says whether any lay over another.
///
/// A tangle that would take too long is left whole. Its hidden layers can only make a gap seem greater.
fn keep_visible(triangles: &mut Vec<Triangle>, area: Area, noise: f64, gaps: &mut Vec<(DVec2, f64)>) -> bool {
    let faces: Vec<_> = triangles.iter().map(Face::new).collect();
    let hair =
        HAIR * (area.high - area.low).max_element() + 4.0 * f64::EPSILON * area.high.abs().max_element();
    let (mut visible, mut overlaps, mut random) = (Vec::new(), false, Random(0));
    let mut patience = PATIENCE * faces.len();

    // Each convex region has the highest face known to cover it, and the faces that might still be higher.
    let mut regions = vec![(area.corners().to_vec(), None::<&Face>, faces.iter().collect::<Vec<_>>())];
    while let Some((region, top, mut rivals)) = regions.pop() {
        if rivals.is_empty() {
            visible.extend(top.into_iter().flat_map(|top| top.over(&region)));
            let is_gap = top.is_none()
                && is_wider_than(&region, CRACK * area.high.abs().max(area.low.abs()).max_element());
            gaps.extend(is_gap.then(|| middle_and_area(&region)));
            continue;
        }
        // Splitting at random keeps the pieces few, as it keeps quicksort shallow.
        let pivot = rivals.swap_remove((random.unit() * rivals.len() as f32) as usize % rivals.len());
        let Some(left) = patience.checked_sub(rivals.len() + 1) else { return true };
        patience = left;

        let mut defer = |piece: Vec<DVec2>, top: Option<_>| {
            if is_wider_than(&piece, THINNEST * hair) {
                let around =
                    piece.iter().fold(Area::around([piece[0]]), |a, &p| Area::around([a.low, a.high, p]));
                let rivals = rivals
                    .iter()
                    .copied()
                    .filter(|face| face.around.enters(around) && face.meets(&piece, hair));
                let rivals = rivals.inspect(|_| overlaps |= top.is_some());
                let rivals =
                    rivals.filter(|face| top.is_none_or(|top| face.may_hide(top, &piece, noise))).collect();
                regions.push((piece, top, rivals));
            }
        };
        let mut inside = region;
        for edge in 0..3 {
            let outside;
            [inside, outside] = split(inside, |point| pivot.depth(edge, point), hair);
            defer(outside, top);
        }
        if let Some(top) = top {
            let hidden;
            [inside, hidden] = split(inside, |point| pivot.height(point) - top.height(point), noise);
            defer(hidden, Some(top));
        }
        defer(inside, Some(pivot));
    }
    *triangles = visible;
    overlaps
}

/// The parts of a convex polygon where `side` is positive and negative. Within `slack` of zero is on the line.
fn split(polygon: Vec<DVec2>, side: impl Fn(DVec2) -> f64, slack: f64) -> [Vec<DVec2>; 2] {
    let side = |point| Some(side(point)).filter(|side| side.abs() > slack).unwrap_or(0.0);
    if polygon.iter().all(|&point| side(point) <= 0.0) {
        return [Vec::new(), polygon];
    } else if polygon.iter().all(|&point| side(point) >= 0.0) {
        return [polygon, Vec::new()];
    }
    let [mut positive, mut negative] = [(); 2].map(|()| Vec::with_capacity(polygon.len() + 1));
    for (a, b) in edges(&polygon) {
        let (from, to) = (side(a), side(b));
        let crossing = (from * to < 0.0).then(|| a + (b - a) * (from / (from - to)));
        positive.extend((from >= 0.0).then_some(a).into_iter().chain(crossing));
        negative.extend((from <= 0.0).then_some(a).into_iter().chain(crossing));
    }
    [positive, negative]
}

fn is_wider_than(polygon: &[DVec2], width: f64) -> bool {
    let measure =
        |(a, b): (DVec2, DVec2)| DVec2::new((a - polygon[0]).perp_dot(b - a), (b - a).abs().max_element());
    let [twice_area, perimeter] = edges(polygon).map(measure).sum::<DVec2>().to_array();
    twice_area > width * perimeter
}

fn middle_and_area(polygon: &[DVec2]) -> (DVec2, f64) {
    let twice_area: f64 = edges(polygon).map(|(a, b)| (a - polygon[0]).perp_dot(b - a)).sum();
    (polygon.iter().sum::<DVec2>() / polygon.len() as f64, twice_area / 2.0)
}

fn edges(polygon: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

struct Face {
    corners: Triangle,
    around: Area,
    /// The unit normal of each edge.
    inward: [DVec2; 3],
    slope: DVec2,
}

impl Face {
    fn new(&corners: &Triangle) -> Self {
        let flat = corners.map(|corner| corner.xz());
        let inward = [0, 1, 2].map(|k| (flat[(k + 1) % 3] - flat[k]).perp().normalize());
        Self { corners, around: Area::around(flat), inward, slope: slope(corners) }
    }

    /// How far inside an edge a point is.
    fn depth(&self, edge: usize, point: DVec2) -> f64 {
        self.inward[edge].dot(point - self.corners[edge].xz())
    }

    fn height(&self, point: DVec2) -> f64 {
        self.corners[0].y + self.slope.dot(point - self.corners[0].xz())
    }

    /// Two convex shapes share some area unless an edge of one separates them.
    fn meets(&self, region: &[DVec2], hair: f64) -> bool {
        let is_inside = |(a, b): (DVec2, DVec2)| {
            let length = (b - a).abs().max_element();
            // The direction of a very short edge is mostly rounding.
            length < 1e6 * hair
                || self.corners.iter().any(|corner| (b - a).perp_dot(corner.xz() - a) > hair * length)
        };
        (0..3).all(|edge| region.iter().any(|&point| self.depth(edge, point) > hair))
            && edges(region).all(is_inside)
    }

    fn may_hide(&self, other: &Self, region: &[DVec2], noise: f64) -> bool {
        region.iter().any(|&point| self.height(point) - other.height(point) > noise)
            && self.corners.iter().any(|corner| corner.y - other.height(corner.xz()) > noise)
    }

    /// The part over a convex region, as a fan.
    fn over<'a>(&'a self, region: &'a [DVec2]) -> impl Iterator<Item = Triangle> + 'a {
        let [a, b, c] = self.corners.map(|corner| corner.y);
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let raised =
            move |point: DVec2| glam::DVec3::new(point.x, self.height(point).clamp(low, high), point.y);
        region[1..].windows(2).map(move |pair| [region[0], pair[0], pair[1]].map(raised))
    }
}

/// The rise along x and along z.
#[inline]
pub(super) fn slope([a, b, c]: Triangle) -> DVec2 {
    let (p, q) = (b - a, c - a);
    (p.xz().perp() * q.y - q.xz().perp() * p.y) / p.xz().perp_dot(q.xz())
}
