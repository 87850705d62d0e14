//! A subdivision plan that stays on the GPU. All its levels run in one submission, with no read-back between them.

use wgpu::BufferUsages as Usage;

use super::Gpu;
use super::dispatch::Dispatch;
use super::download::Download;
use super::shader::{Program, Sources};
use super::turn::Buffer;
use crate::base::Result;
use crate::ground::cage::{Plan, Step};

const POINT_BYTES: u64 = size_of::<[f32; 3]>() as u64;

/// Read-backs go through a buffer of at most this size.
const DOWNLOAD_BYTES: u64 = 64 << 20;

/// The words of `refine.wgsl`'s `Parameters` from `inputs` on.
type StepWords = [u32; 11];

pub(crate) struct ResidentPlan {
    tables: Buffer,
    /// For each step, then for the limit.
    words: Vec<StepWords>,
    outputs: u64,
    frame: Option<Frame>,
    download: Option<Buffer>,
    #[cfg_attr(not(feature = "wgpu_31"), allow(dead_code))]
    triangles: Option<Buffer>,
}

/// The buffers and passes for some number of poses.
struct Frame {
    poses: usize,
    /// The cage, then what each pass writes. The limit's pass and buffers are made when first asked for.
    points: Vec<Buffer>,
    normals: Option<Buffer>,
    passes: Vec<Dispatch>,
}

/// Where a refinement has left its results.
pub(crate) struct Refined {
    pub cages: Buffer,
    pub positions: Buffer,
    pub normals: Option<Buffer>,
}

impl ResidentPlan {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let mut tables: Vec<u32> =
            [plan.base.patches.as_flattened(), plan.base.edges.as_flattened()].concat();
        let mut append = |words: &[u32]| {
            tables.extend(words);
            (tables.len() - words.len()) as u32
        };
        let (visible_at, mut inputs) = (append(&plan.base.visible), plan.inputs);
        let describe = |step: &Step| {
            let vertices = if step.cells == 0 { step.outputs } else { plan.base.vertices as usize };
            let counts = [inputs, step.outputs, vertices, plan.base.edges.len(), plan.base.patches.len()];
            let [read, written, vertices, edges, patches] = counts.map(|count| count as u32);
            let (starts, terms) =
                (append(&step.stencils.starts), append(bytemuck::must_cast_slice(&step.stencils.terms)));
            let (rules, shares) = (append(&step.edge_rules), append(bytemuck::must_cast_slice(&step.shares)));
            inputs = step.outputs;
            [read, written, vertices, edges, patches, step.cells, starts, terms, rules, shares, visible_at]
        };
        let words = plan.steps.iter().chain([&plan.limit]).map(describe).collect();

        let outputs = plan.outputs() as u64;
        gpu.check_binding(outputs * POINT_BYTES, "the refined positions")?;
        gpu.check_binding(4 * tables.len() as u64, "the cage's tables")?;
        let tables = gpu.filled("tables", &tables)?;
        Ok(Self { tables, words, outputs, frame: None, download: None, triangles: None })
    }

    /// Refines whole poses and reads them back. With `normals`, they go on to the limit.
    pub async fn refine(
        &mut self,
        gpu: &Gpu,
        cages: &[[f32; 3]],
        positions: &mut [[f32; 3]],
        mut normals: Option<&mut [[f32; 3]]>,
    ) -> Result<()> {
        let (inputs, outputs) = (self.words[0][0] as usize, self.outputs as usize);
        let at_once = (gpu.max_binding() / (self.outputs * POINT_BYTES)).max(1) as usize;
        for (first, cages) in (0..).step_by(at_once).zip(cages.chunks(at_once * inputs)) {
            let refined = self.submit(gpu, cages, normals.is_some())?;
            let range = first * outputs..(first + cages.len() / inputs) * outputs;
            self.read(gpu, &refined.positions, bytemuck::must_cast_slice_mut(&mut positions[range.clone()]))
                .await?;
            if let Some((buffer, normals)) = refined.normals.zip(normals.as_mut()) {
                self.read(gpu, &buffer, bytemuck::must_cast_slice_mut(&mut normals[range])).await?;
            }
        }
        Ok(())
    }

    /// Starts the work and does not wait for it.
    pub fn submit(&mut self, gpu: &Gpu, cages: &[[f32; 3]], to_limit: bool) -> Result<Refined> {
        self.submit_before(gpu, cages, to_limit, &[])
    }

    /// The same, with dispatches that use the result in the same submission.
    pub(super) fn submit_before(
        &mut self,
        gpu: &Gpu,
        cages: &[[f32; 3]],
        to_limit: bool,
        then: &[Dispatch],
    ) -> Result<Refined> {
        let refined = self.prepare(gpu, cages.len() / self.words[0][0] as usize, to_limit)?;
        gpu.guarded(|| {
            if let Some(frame) = &self.frame {
                gpu.queue.write_buffer(&refined.cages, 0, bytemuck::must_cast_slice(cages));
                gpu.run(frame.passes[..self.passes(to_limit)].iter().chain(then));
            }
            Ok(refined)
        })
    }

    fn passes(&self, to_limit: bool) -> usize {
        self.words.len() - usize::from(!to_limit)
    }

    /// Makes the buffers and passes for a number of poses, unless they are there.
    pub fn prepare(&mut self, gpu: &Gpu, poses: usize, to_limit: bool) -> Result<Refined> {
        let passes = self.passes(to_limit);
        gpu.check_binding(poses as u64 * self.outputs * POINT_BYTES, "the refined poses")?;
        let mut frame = match self.frame.take() {
            Some(frame) if frame.poses == poses => frame,
            _ => Frame {
                poses,
                points: vec![gpu.output("cage", poses as u64 * u64::from(self.words[0][0]) * POINT_BYTES)?],
                normals: None,
                passes: Vec::new(),
            },
        };
        for (pass, words) in self.words.iter().enumerate().take(passes).skip(frame.passes.len()) {
            let (count, is_limit) = (poses as u32 * words[1], pass + 1 == self.words.len());
            let points = |label| gpu.output(label, u64::from(count) * POINT_BYTES);
            frame.points.push(points("positions")?);
            frame.normals = is_limit.then(|| points("normals")).transpose()?;
            let buffers = [&frame.points[pass + 1], &frame.points[pass]].into_iter().chain(&frame.normals);
            frame.passes.push(self.dispatch(
                gpu,
                if is_limit { "limit" } else { "refine" },
                words,
                count,
                buffers,
            )?);
        }

        let refined = Refined {
            cages: frame.points[0].clone(),
            positions: frame.points[passes].clone(),
            normals: frame.normals.clone().filter(|_| to_limit),
        };
        self.frame = Some(frame);
        Ok(refined)
    }

    /// The passes that have been prepared.
    #[cfg(feature = "wgpu_31")]
    pub(super) fn into_passes(self) -> Vec<Dispatch> {
        self.frame.map(|frame| frame.passes).unwrap_or_default()
    }

    /// Six indices for each quad, derived on the GPU when first asked for.
    #[cfg(feature = "wgpu_31")]
    pub fn triangles(&mut self, gpu: &Gpu, quads: usize) -> Result<Buffer> {
        if let Some(triangles) = &self.triangles {
            return Ok(triangles.clone());
        }
        let bytes = (quads.max(1) * size_of::<[u32; 6]>()) as u64;
        gpu.check_binding(bytes, "the triangles")?;
        let triangles = gpu.output("triangles", bytes)?;
        let dispatch =
            self.dispatch(gpu, "triangles", &self.words[self.words.len() - 1], quads as u32, [&triangles])?;
        gpu.guarded(|| {
            gpu.run(&[dispatch]);
            Ok(())
        })?;
        Ok(self.triangles.insert(triangles).clone())
    }

    fn dispatch<'a>(
        &self,
        gpu: &Gpu,
        entry: &'static str,
        words: &StepWords,
        count: u32,
        buffers: impl IntoIterator<Item = &'a Buffer>,
    ) -> Result<Dispatch> {
        let mut all =
            vec![gpu.filled("parameters", &[&[0, count], &words[..]].concat())?, self.tables.clone()];
        all.extend(buffers.into_iter().cloned());
        Dispatch::new(gpu, Program::plain(Sources::Refine(entry)), &[&all], count)
    }

    /// Fills `to` from the start of a buffer.
    pub async fn read(&mut self, gpu: &Gpu, from: &Buffer, to: &mut [u8]) -> Result<()> {
        let size = (to.len() as u64).clamp(4, DOWNLOAD_BYTES);
        let download = match self.download.take() {
            Some(download) if download.size() >= size => download,
            _ => gpu.guarded(|| Ok(gpu.buffer("download", size, Usage::MAP_READ | Usage::COPY_DST)))?,
        };
        for (offset, to) in (0..).step_by(size as usize).zip(to.chunks_mut(size as usize)) {
            let pending = gpu.guarded(|| {
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                let mut pending = Download::record(&mut encoder, from, offset, &download, to.len() as u64);
                pending.submission = gpu.queue.submit([encoder.finish()]);
                Ok(pending)
            })?;
            pending.arrival(gpu).await?;
            pending.read(gpu, |words| to.copy_from_slice(bytemuck::must_cast_slice(words)))?;
        }
        self.download = Some(download);
        Ok(())
    }
}
