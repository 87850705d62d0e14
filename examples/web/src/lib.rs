//! Clamps particles on WebGPU, or on the CPU where there is none, and compares the two.

#![cfg(target_family = "wasm")]

mod clamper;
mod page;
mod picture;

use std::hash::{DefaultHasher, Hasher};

use clamper::{Clamper, RULE};
use picture::Picture;
use trueground::{Backend, Heightfield, Processor, Result, Terrain, workload};
use wasm_bindgen::prelude::wasm_bindgen;

const PARTICLES: usize = 400_000;

/// Of the demo landscape.
const WIDTH: f32 = 1024.0;

#[wasm_bindgen(start)]
fn start() {
    wasm_bindgen_futures::spawn_local(async {
        if let Err(error) = run().await {
            page::show("backend", format_args!("failed: {error}"));
        }
    });
}

async fn run() -> Result<()> {
    let (cpu, mut positions) = (Terrain::new(Heightfield::demo(), &Backend::cpu())?, scattered());
    let mut gpu = Clamper::open(cpu.ground(), PARTICLES).await;
    if let Err(error) = compare(&cpu, gpu.as_mut().ok(), &positions).await {
        gpu = Err(error);
    }
    let hash = workload::run(&Backend::cpu())?.hash;
    page::show(
        "workload",
        format_args!("{hash:016x} on the CPU: {}", verdict(hash == workload::HASH, "the pinned hash")),
    );

    let (mut picture, mut last) = (Picture::new(cpu.ground().bounds()), page::seconds());
    loop {
        let now = page::seconds();
        drift(&mut positions, (now - std::mem::replace(&mut last, now)).min(0.1) as f32);
        if let Ok(clamper) = &mut gpu {
            gpu = clamper.clamp(&mut positions).await.and(gpu);
        }
        match &gpu {
            Ok(clamper) => page::show("backend", clamper.backend()),
            Err(why) => {
                cpu.clamp(&mut positions, RULE)?;
                page::show("backend", format_args!("{}, because {why}", cpu.backend()));
            }
        }
        page::present(picture.draw(&positions, 0.05 * now as f32), picture::SIZE[0]);
        page::next_frame().await;
    }
}

/// Hashes and times both processors on the same particles.
async fn compare(cpu: &Terrain, gpu: Option<&mut Clamper>, positions: &[[f32; 3]]) -> Result<()> {
    let [mut on_cpu, mut on_gpu] = [positions; 2].map(<[_]>::to_vec);
    page::show("cpu", rate(async || cpu.clamp(&mut on_cpu, RULE).map(|_| 1)).await?);
    page::show("bits", format_args!("{:016x} on the CPU, and no GPU to compare", hash(&on_cpu)));
    page::show("gpu", "not used");
    let Some(gpu) = gpu else { return Ok(()) };

    let travelling = rate(async || gpu.clamp(&mut on_gpu).await.map(|()| 1)).await?;
    let resident = rate(async || gpu.clamp_there(8).await.map(|()| 8)).await?;
    let is_software = gpu.backend().processor() == Processor::SoftwareGpu;
    let caveat = if is_software { " (in software, so not a GPU's speed)" } else { "" };
    page::show("gpu", format_args!("{travelling} there and back; {resident} if they stay there{caveat}"));
    let [expected, found] = [&on_cpu, &on_gpu].map(|positions| hash(positions));
    page::show(
        "bits",
        format_args!("{found:016x} on the GPU: {}", verdict(found == expected, "the CPU's hash")),
    );
    Ok(())
}

fn verdict(is_right: bool, what: &str) -> String {
    format!("{} {what}", if is_right { "✓" } else { "✗ not" })
}

/// Over a third of a second, since a browser's clock is coarse. `clamp` says how often it has clamped them all.
async fn rate(mut clamp: impl AsyncFnMut() -> Result<usize>) -> Result<String> {
    clamp().await?;
    let (started, mut batches) = (page::seconds(), 0);
    while page::seconds() - started < 0.3 {
        batches += clamp().await?;
    }
    Ok(format!("{:.1} million a second", (batches * PARTICLES) as f64 / (page::seconds() - started) / 1e6))
}

fn hash(positions: &[[f32; 3]]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytemuck::cast_slice(positions));
    hasher.finish()
}

/// Evenly, by the plastic number's sequence.
fn scattered() -> Vec<[f32; 3]> {
    let along = |k: usize, step: f64| (k as f64 * step).fract() as f32 * WIDTH;
    (0..PARTICLES).map(|k| [along(k, 0.754_877_666_246_693), 0.0, along(k, 0.569_840_290_998_053)]).collect()
}

fn drift(positions: &mut [[f32; 3]], seconds: f32) {
    let wrapped = |at: f32| if at > WIDTH { at - WIDTH } else { at };
    for [x, _, z] in positions {
        (*x, *z) = (wrapped(*x + 12.0 * seconds), wrapped(*z + 5.0 * seconds));
    }
}
