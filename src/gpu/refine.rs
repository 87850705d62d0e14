//! A subdivision plan that stays on the GPU. All its levels run in one submission, with no read-back between them.

use super::Gpu;
use super::command::{Buffer, Dispatch};
use super::download::Reader;
use super::program::{Program, Sources};
use crate::base::Result;
use crate::ground::cage::{Plan, Step};

const POINT_BYTES: u64 = size_of::<[f32; 3]>() as u64;

/// The words of `refine.wgsl`'s `Parameters` from `inputs` on.
type StepWords = [u32; 11];

pub(crate) struct ResidentPlan {
    tables: Buffer,
    /// For each step, then for the limit.
    words: Vec<StepWords>,
    outputs: u64,
    frame: Option<Frame>,
    pub reader: Reader,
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
    /// One self-test proves all of its programs.
    pub async fn warm_up(gpu: &Gpu) -> Result<()> {
        gpu.warm_up(Program::plain(Sources::Refine("refine"))).await
    }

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
        Ok(Self { tables, words, outputs, frame: None, reader: Reader::default(), triangles: None })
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
        let at_once = (gpu.limits.binding_bytes / (self.outputs * POINT_BYTES)).max(1) as usize;
        for (first, cages) in (0..).step_by(at_once).zip(cages.chunks(at_once * inputs)) {
            let refined = self.submit(gpu, cages, normals.is_some())?;
            let range = first * outputs..(first + cages.len() / inputs) * outputs;
            self.reader
                .read(gpu, &refined.positions, bytemuck::must_cast_slice_mut(&mut positions[range.clone()]))
                .await?;
            if let Some((buffer, normals)) = refined.normals.zip(normals.as_mut()) {
                self.reader.read(gpu, &buffer, bytemuck::must_cast_slice_mut(&mut normals[range])).await?;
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
        let passes = self.frame.iter().flat_map(|frame| &frame.passes[..self.passes(to_limit)]);
        gpu.run(Some((&refined.cages, bytemuck::must_cast_slice(cages))), passes.chain(then))
            .map(|()| refined)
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
    pub(super) fn into_passes(self) -> Vec<Dispatch> {
        self.frame.map(|frame| frame.passes).unwrap_or_default()
    }

    /// Six indices for each quad, derived on the GPU when first asked for.
    pub fn triangles(&mut self, gpu: &Gpu, quads: usize) -> Result<Buffer> {
        if let Some(triangles) = &self.triangles {
            return Ok(triangles.clone());
        }
        let bytes = (quads.max(1) * size_of::<[u32; 6]>()) as u64;
        gpu.check_binding(bytes, "the triangles")?;
        let triangles = gpu.output("triangles", bytes)?;
        let dispatch =
            self.dispatch(gpu, "triangles", &self.words[self.words.len() - 1], quads as u32, [&triangles])?;
        gpu.run(None, [&dispatch])?;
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
        let parameters = gpu.filled("parameters", &[&[0, count], &words[..]].concat())?;
        let mut all = vec![parameters.whole(), self.tables.whole()];
        all.extend(buffers.into_iter().map(Buffer::whole));
        gpu.dispatch(Program::plain(Sources::Refine(entry)), &[&all], count)
    }
}
