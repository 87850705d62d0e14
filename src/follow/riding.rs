//! What a world has done to bodies since their last step: its origin has shifted, and its parts carry and push them.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::limits::skin;
use super::pose::{Pose, heading, raised};
use crate::ground::world::{PartId, Piece, Stance};
use crate::kernel::collide::collide;
use crate::kernel::search::Tree;
use crate::kernel::world_tree::{Among, WorldTree};
use crate::{Anchor, Collision, Particle};

/// Three spheres that stand for a body, as their centres' offsets from its position.
#[derive(Clone, Copy)]
pub struct Collider {
    pub centres: [Vec3; 3],
    pub radius: f32,
}

/// A world as some bodies last saw it.
#[derive(Clone, Default)]
pub struct Riding {
    anchor: Option<Anchor>,
    /// By slot, the parts that had ever moved.
    seen: Vec<Option<(PartId, Stance)>>,
    /// Those that have moved since, in order, and their moves.
    pieces: Vec<Piece>,
    moves: Vec<PartMove>,
    /// For each 64 of those, which may be in each of some strips along x and along z.
    strips: Vec<[[u64; STRIPS]; 2]>,
    area: [Vec2; 2],
}

const STRIPS: usize = 64;

#[derive(Clone, Copy)]
struct PartMove {
    before: Stance,
    now: Stance,
    /// Around both poses, and any body that they can touch.
    reach: [Vec3; 2],
}

/// Where a body has been taken.
pub struct Ride {
    pub position: DVec3,
    pub yaw: f32,
    /// Whether a part has pushed it, or carried it into something.
    pub is_jostled: bool,
}

impl Riding {
    /// Looks again, and returns how far local coordinates have shifted. No body is larger than `size`.
    pub fn look(&mut self, tree: &WorldTree, size: f32) -> DVec3 {
        let (contents, anchor) = (tree.contents, tree.contents.anchor);
        let old = self.anchor.replace(anchor);
        self.pieces.clear();
        self.pieces.extend(contents.movers.iter().map(|&slot| Piece::part(slot)));
        self.pieces.sort_unstable();
        self.moves.clear();
        self.pieces.retain(|&piece| {
            let (slot, id, part) =
                (piece.slot() as usize, contents.id(piece.slot()), &contents.parts[piece.slot()]);
            self.seen.resize(self.seen.len().max(slot + 1), None);
            let seen = self.seen[slot].replace((id, part.stance)).filter(|&(other, _)| other == id);
            let before = seen.map(|(_, stance)| stance).or(part.past.as_ref().map(|past| past.first));
            let before =
                before.filter(|before| old.is_some() && !before.is_at(&part.stance) && tree.has(piece));
            self.moves.extend(before.map(|before| {
                let [was, is] = [before.beside(anchor), part.stance]
                    .map(|stance| stance.place_box(part.shape.form.bounds));
                PartMove {
                    before,
                    now: part.stance,
                    reach: [was[0].min(is[0]) - size, was[1].max(is[1]) + size],
                }
            }));
            before.is_some()
        });
        self.sort_into_strips();
        let shift =
            |k: usize| old.map_or(0.0, |old| (old.position()[k] - anchor.position()[k]) * anchor.scale()[k]);
        DVec3::new(shift(0), 0.0, shift(1))
    }

    fn sort_into_strips(&mut self) {
        let around = |[low, high]: [Vec2; 2], moved: &PartMove| {
            [low.min(moved.reach[0].xz()), high.max(moved.reach[1].xz())]
        };
        self.area = self.moves.iter().fold([Vec2::MAX, Vec2::MIN], around);
        self.strips.clear();
        self.strips.resize(self.moves.len().div_ceil(64), [[0; STRIPS]; 2]);
        for (number, moved) in self.moves.iter().enumerate() {
            let [first, last] = moved.reach.map(|corner| self.strips_at(corner));
            for k in 0..2 {
                self.strips[number / 64][k][first[k]..=last[k]]
                    .iter_mut()
                    .for_each(|bits| *bits |= 1 << (number % 64));
            }
        }
    }

    fn strips_at(&self, position: Vec3) -> [usize; 2] {
        let share = (position.xz() - self.area[0]) / (self.area[1] - self.area[0]);
        share.to_array().map(|share| ((share * STRIPS as f32) as usize).min(STRIPS - 1))
    }

    pub fn has_moves(&self) -> bool {
        !self.moves.is_empty()
    }

    fn near(&self, position: Vec3) -> impl Iterator<Item = (Piece, &PartMove)> + Clone {
        let [x, z] = self.strips_at(position);
        let numbers = self.strips.iter().enumerate().flat_map(move |(chunk, strips)| {
            let bits = std::iter::successors(Some(strips[0][x] & strips[1][z]), |&bits| {
                Some(bits & bits.wrapping_sub(1))
            });
            bits.take_while(|&bits| bits != 0).map(move |bits| 64 * chunk + bits.trailing_zeros() as usize)
        });
        let is_near = move |(_, moved): &(_, &PartMove)| {
            (moved.reach[0].cmple(position) & position.cmple(moved.reach[1])).all()
        };
        numbers.map(|number| (self.pieces[number], &self.moves[number])).filter(is_near)
    }

    /// `start` is the pose's position, with what f32 has dropped from it.
    pub fn ride(
        &self,
        tree: &WorldTree,
        pose: &Pose,
        start: DVec3,
        collider: impl Fn() -> Collider,
    ) -> Option<Ride> {
        let (near, anchor) = (self.near(pose.place()), tree.contents.anchor);
        near.clone().next()?;
        let (collider, mut ride, mut carrier) =
            (collider(), Ride { position: start, yaw: pose.yaw, is_jostled: false }, None);
        let carried = |moved: &PartMove, point: DVec3| moved.now.carried_from(&moved.before, anchor, point);

        // A body that was standing on a part lies on it still, if it is moved as that was.
        let lift = DVec3::Y * f64::from(pose.clearance?);
        for (piece, moved) in near.clone() {
            let foot = carried(moved, start - lift);
            let slack = 4.0 * skin(foot.as_vec3()).max(skin(pose.position)) + collider.radius / 256.0;
            let column = WorldTree { among: Among::Only(piece), ..*tree }
                .bracket((foot.as_vec3() + Vec3::Y * slack).into());
            let Ok(floor) = column.floor_height().map(f64::from) else { continue };
            if foot.y - floor <= slack.into() {
                let ahead = carried(moved, start - lift + raised(heading(pose.yaw), 0.0).as_dvec3()) - foot;
                if !moved.now.is_parallel_to(&moved.before) {
                    ride.yaw += super::easing::turn(pose.yaw, libm::atan2(ahead.x, ahead.z) as f32);
                }
                // A part that sinks through another floor leaves it there.
                let others = WorldTree { among: Among::AllBut(&[piece]), ..*tree };
                let passed =
                    others.bracket(foot.with_y(start.y - lift.y + f64::from(slack)).as_vec3().into());
                let floor = passed.floor_height().map_or(floor, |other| floor.max(other.into()));
                (ride.position, carrier) = (foot.with_y(floor) + lift, Some(piece));
                break;
            }
            // It has come up through the body's own floor.
            ride.position.y = ride.position.y.max(floor + lift.y);
        }
        for (piece, moved) in near.filter(|&(piece, _)| Some(piece) != carrier) {
            ride.stop(&WorldTree { among: Among::Only(piece), ..*tree }, collider, |centre| {
                carried(moved, start + centre)
            });
        }
        if ride.position != start {
            ride.stop(&WorldTree { among: Among::AllBut(&self.pieces), ..*tree }, collider, |centre| {
                start + centre
            });
        }
        Some(ride)
    }
}

impl Ride {
    /// Slides each sphere from where `from` says that it was. Nothing presses a body down into its floor.
    fn stop(&mut self, tree: &WorldTree, collider: Collider, from: impl Fn(DVec3) -> DVec3) {
        let rule = Collision::slide().with_radius(collider.radius).with_open_underside();
        for centre in collider.centres.map(Vec3::as_dvec3) {
            let [previous, position] =
                [from(centre), self.position + centre].map(|point| point.as_vec3().to_array());
            let particle = Particle { previous, position, ..Particle::default() };
            if let Some(outcome) = collide(tree, None, &particle, rule, &mut |_, _| ()) {
                let push = Vec3::from(outcome.position.0) - Vec3::from(position);
                self.position += push.with_y(push.y.max(0.0)).as_dvec3();
                self.is_jostled |= outcome.impacts > 0;
            }
        }
    }
}
