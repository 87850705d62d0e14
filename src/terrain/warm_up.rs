//! Does beforehand what a job's first batch would stall for.

use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::Terrain;
use crate::base::{Random, Result, finish, lock};
use crate::gpu::shaders::Kind;
use crate::gpu::{Gpu, Mover};
use crate::query::{Collision, Column, Job, Particle, Probe, Query, Question, Segment};

impl Terrain {
    /// Uploads the ground, and compiles and tests the shaders for some jobs, so that no later call has to. Under
    /// [`Backend::auto`](crate::Backend::auto) it also times both processors, on short queries all over the ground.
    /// Without a GPU it does nothing.
    ///
    /// It may run on another thread. Until it is done, `auto` keeps the batches that it has not timed on the CPU.
    /// Shaders belong to the backend, so other ground of the same kind finds them ready.
    ///
    /// ```
    /// use trueground::{Backend, Clamp, Heightfield, Job, Terrain};
    ///
    /// let terrain = Terrain::new(Heightfield::demo(), &Backend::auto())?;
    /// std::thread::scope(|scope| {
    ///     let warming = scope.spawn(|| terrain.warm_up(&[Job::Heights, Job::Rays]));
    ///     terrain.clamp(&mut [[5.0, 0.0, 5.0]], Clamp::snap(0.0))?; // frames go on meanwhile
    ///     warming.join().unwrap()
    /// })?;
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// The GPU fails, or the ground does not fit on it; `auto` takes the CPU in those cases. In a browser, use
    /// [`warm_up_async`](Self::warm_up_async).
    pub fn warm_up(&self, jobs: &[Job]) -> Result<()> {
        finish(self.warm_up_async(jobs))
    }

    /// As [`warm_up`](Self::warm_up), for a browser, where nothing may block.
    ///
    /// # Errors
    /// The GPU fails, or the ground does not fit on it.
    pub async fn warm_up_async(&self, jobs: &[Job]) -> Result<()> {
        let Some(gpu) = self.backend.gpu.as_deref() else { return Ok(()) };
        self.residence.warming.fetch_add(1, Relaxed);
        let mut outcome = Ok(());
        for &job in jobs {
            outcome = outcome.and(self.warm_up_job(gpu, job).await);
        }
        self.residence.warming.fetch_sub(1, Relaxed);
        if self.backend.is_auto { Ok(()) } else { outcome }
    }

    async fn warm_up_job(&self, gpu: &Gpu, job: Job) -> Result<()> {
        // About a hundredth of the ground.
        let [low, high] = self.ground().bounds().map(Vec3::from);
        let reach = (low.distance(high) / 100.0).max(1e-6);
        let drop = |probe, has_details| Question::Drop { probe, has_details };
        let question = match job {
            Job::Heights => drop(Probe::topmost(), false),
            Job::Contacts => drop(Probe::topmost(), true),
            Job::Spheres => drop(Probe::topmost().with_radius(reach / 16.0), false),
            Job::Rays | Job::Sweeps => {
                Question::Cast { may_have_radii: job == Job::Sweeps, has_details: true }
            }
            Job::Collisions => {
                Question::Collide { rule: Collision::bounce(0.5), has_radii: false, has_touches: false }
            }
            Job::Motion => {
                let (ground, has_cage) = (self.resident(gpu, |_| false)?, lock(&self.motion).has_cage());
                return if ground.kind == Kind::Mesh {
                    Mover::warm_up(gpu, &ground, has_cage).await
                } else {
                    Ok(())
                };
            }
        };
        let warmed = async { self.task(gpu, question)?.warm_up(gpu).await }.await;
        if self.needs_timing(question.search()) {
            let mut items = self.typical(question, reach);
            let [asked, answered, _] = question.roles().map(|role| role.words);
            let mut answers = vec![0; items.len() / asked * answered];
            let columns = [
                Column::of_words(asked, &mut items),
                Column::of_words(answered, &mut answers),
                Column::none(),
            ];
            self.time(&Query::new(question, columns));
        }
        warmed
    }

    /// The words of a batch that comes down on random places, each along a path of about `reach`.
    fn typical(&self, question: Question, reach: f32) -> Vec<u32> {
        let ([low, high], mut random) = (self.ground().bounds().map(Vec3::from), Random(1));
        let mut words = Vec::new();
        for _ in 0..1 << 18 {
            let [share, aside] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| random.unit())));
            let mut place = low + share * (high - low);
            place.y = self.height([place.x, place.z]).get().unwrap_or(place.y);
            let path = |length: f32| {
                [1.0, -0.2]
                    .map(|side| (place + side * length * (aside - Vec3::new(0.5, 0.0, 0.5))).to_array())
            };
            match question {
                Question::Cast { may_have_radii, .. } => {
                    let [start, end] = path(if may_have_radii { reach / 4.0 } else { 4.0 * reach });
                    let segment =
                        Segment::new(start, end).with_radius(f32::from(may_have_radii) * reach / 64.0);
                    words.extend(bytemuck::must_cast::<_, [u32; 8]>(segment));
                }
                Question::Collide { .. } => {
                    let [previous, position] = path(reach / 64.0);
                    words.extend(bytemuck::must_cast::<_, [u32; 10]>(Particle {
                        previous,
                        position,
                        ..Default::default()
                    }));
                }
                _ => words.extend(place.to_array().map(f32::to_bits)),
            }
        }
        words
    }
}
