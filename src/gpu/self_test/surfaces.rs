//! The self-tests of subdivision and of refits.

use super::words_of;
use crate::base::{Random, Result, flush};
use crate::cpu::Cpu;
use crate::gpu::shaders::{Kind, Packed, Traits, awkward};
use crate::gpu::{Gpu, Mover, ResidentGround, ResidentPlan};
use crate::ground::Ground;
use crate::ground::cage::{Cage, Plan};

/// An open pyramid on a skirt with a fading crease, at three scales, down to where flushing sets in.
pub async fn difference_in_subdivision(gpu: &Gpu) -> Result<Option<String>> {
    let faces: [&[u32]; 5] = [&[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4], &[1, 0, 5, 6, 7]];
    let plan = Plan::new(&Cage::new([[0.0; 3]; 8], faces)?.with_creases([([0, 4], 2.3), ([2, 4], 1.6)])?, 3);
    let mut random = Random(3);
    let mut point = |scale: f32| [(); 3].map(|()| flush((random.unit() - 0.5) * scale));
    let poses: Vec<_> = (0..24).map(|k| point([3.0, 1e9, 3e-17][k / 8])).collect();

    let expected = Cpu::best().single_threaded().refined(&plan, &poses, true);
    let [mut positions, mut normals] = [(); 2].map(|()| vec![[f32::NAN; 3]; expected[0].len()]);
    let mut resident = ResidentPlan::new(gpu, &plan)?;
    resident.refine(gpu, &poses, &mut positions, Some(&mut normals)).await?;
    let indices =
        Cpu::best().single_threaded().quads(&plan).into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    if !indices.eq(words_of(gpu, &resident.triangles(gpu, plan.quads())?).await?) {
        return Ok(Some("the triangles of a refined cage are others".into()));
    }
    let mut pairs = positions.into_iter().chain(normals).zip(expected.concat());
    let difference = pairs.find(|(found, expected)| found.map(f32::to_bits) != expected.map(f32::to_bits));
    Ok(difference
        .map(|(found, expected)| format!("a limit position or normal is {found:?}, not {expected:?}")))
}

pub async fn difference_in_refit(gpu: &Gpu) -> Result<Option<String>> {
    let (scene, _) = awkward::queries(awkward::field(Traits::UNKNOWN, false), Kind::Mesh, false, 0);
    let (ground, moved) = (ResidentGround::new(gpu, &scene, false)?, awkward::moved(&scene));
    let Ground::Mesh(mesh) = &moved.ground else { unreachable!("a mesh was asked for") };
    Mover::new(gpu, &ground, &scene, None)?.submit(gpu, mesh.vertices())?;
    let mut found = Vec::new();
    for page in &ground.pages.buffers {
        found.extend(words_of(gpu, page).await?);
    }
    let expected = Packed::new(&moved, false).parts().collect::<Vec<_>>().concat();
    let first = found.iter().zip(&expected).position(|(found, expected)| found != expected);
    Ok(first.map(|at| format!("word {at} of a refitted mesh is {:08x}, not {:08x}", found[at], expected[at])))
}
