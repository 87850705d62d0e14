//! Points onto ground that has limit surfaces: onto its triangles as a batch, and then on to the surface in turns.

use std::ops::ControlFlow::{Break, Continue};

use super::slices::{Landings, Positions};
use super::splines::{self, Splines};
use super::{Cpu, Scene};
use crate::base::Subnormals;
use crate::ground::Ground;
use crate::kernel::arithmetic::flush;
use crate::kernel::drop::ceiling;
use crate::kernel::smooth::{Landing, Newton, land_on_limit, reach};
use crate::query::{Contact, Height, Normals, Probe};

const BLOCK: usize = 512;

impl Scene {
    /// Whether such a probe may land on a limit surface. A sphere rests on triangles.
    #[inline]
    pub fn is_smooth_for(&self, probe: Probe) -> bool {
        probe.radius == 0.0 && self.ground.limit_tolerance() > 0.0
    }

    /// For the triangles at or below a height. Only a world has any whose smooth normals are wanted.
    pub fn rough(&self, probe: Probe) -> Probe {
        Probe::step(0.0).with_normals(if matches!(self.ground, Ground::World(_)) {
            probe.normals
        } else {
            Normals::Face
        })
    }
}

impl Cpu {
    pub fn land_one_on_limit(
        self,
        scene: &Scene,
        position: [f32; 3],
        probe: Probe,
        details: bool,
    ) -> Landing {
        let _mode = Subnormals::kept();
        let ceiling @ [x, level, z] = ceiling(std::hint::black_box(position), probe).unwrap_or([f32::NAN; 3]);
        let under = |height| self.drop_on_triangles(scene, [x, height, z], scene.rough(probe), true);
        land_on_limit(
            &scene.ground,
            ceiling,
            under(reach(level, scene.ground.limit_tolerance())),
            details,
            under,
        )
    }

    pub(super) fn smooth_drops(
        self,
        scene: &Scene,
        positions: Positions,
        probe: Probe,
        mut answers: Landings,
    ) {
        let (tolerance, rough, details) =
            (scene.ground.limit_tolerance(), scene.rough(probe), answers.has_details());
        let (mut raised, mut triangles) = ([[0.0; 3]; BLOCK], [Contact::default(); BLOCK]);
        let ceiling = |index| ceiling(positions.get(index), probe).unwrap_or([f32::NAN; 3]);
        // For whatever does not simply land on the surface behind its first triangle.
        let alone = |index, triangle| {
            let ceiling @ [x, _, z] = ceiling(index);
            let under = |height| self.drop_on_triangles(scene, [x, height, z], rough, true);
            land_on_limit(&scene.ground, ceiling, triangle, details, under).contact
        };
        let (mut splines, mut searches) = (Splines::new(), [None::<(usize, Newton)>; splines::BLOCK]);
        for first in (0..positions.len()).step_by(BLOCK) {
            let count = BLOCK.min(positions.len() - first);
            for (index, raised) in (first..).zip(&mut raised[..count]) {
                let [x, level, z] = ceiling(index);
                *raised = [x, reach(level, tolerance), z];
            }
            // The search for the topmost triangle is the faster.
            let batch = if probe.step.is_none() { Probe { step: None, ..rough } } else { rough };
            self.drops_on_triangles(
                scene,
                Positions::Raised(&raised[..count]),
                batch,
                Landings::Contacts(&mut triangles[..count]),
            );
            for (first, triangles) in
                (first..).step_by(splines::BLOCK).zip(triangles[..count].chunks(splines::BLOCK))
            {
                let mut left = 0;
                for (k, &triangle) in triangles.iter().enumerate() {
                    let [x, _, z] = ceiling(first + k);
                    match triangle
                        .height
                        .get()
                        .ok()
                        .and_then(|_| Newton::start(&scene.ground, triangle, [x, z]))
                    {
                        Some(newton) => (searches[left], left) = (Some((k, newton)), left + 1),
                        None => answers.set(first + k, alone(first + k, triangle)),
                    }
                }
                while left > 0 {
                    let count = std::mem::take(&mut left);
                    let search =
                        |k: usize| searches[k].as_ref().map(|(_, newton)| (newton.posed, newton.spot));
                    splines.evaluate(self.isa, count, |k| search(k).expect("it is under way"));
                    for lane in 0..count {
                        let Some((k, mut newton)) = searches[lane] else { continue };
                        match newton.turn(splines.frame(lane).0, details) {
                            Continue(()) => (searches[left], left) = (Some((k, newton)), left + 1),
                            Break(Some((height, normal, _))) if height <= flush(ceiling(first + k)[1]) => {
                                answers.set(
                                    first + k,
                                    Contact {
                                        height: Height::from_bits(height.to_bits()),
                                        normal,
                                        ..triangles[k]
                                    },
                                );
                            }
                            Break(_) => answers.set(first + k, alone(first + k, triangles[k])),
                        }
                    }
                }
            }
        }
    }
}
