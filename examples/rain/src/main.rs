//! A million particles rain on a heightmap or a level: `cargo run --release -p rain [-- FILE]`.
//!
//! With `--png FILE` there is no window. It then runs `--frames N`, counts in each the particles that have passed
//! through the ground, and draws the last.

mod audit;
mod renderer;
mod simulation;
mod weather;
mod window;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use audit::Audit;
use clap::Parser;
use renderer::Renderer;
use simulation::Simulation;
use trueground::wgpu_31::{self, Items, wgpu};
use trueground::{Ground, Heightfield, io};

const PICTURE: wgpu::Extent3d = wgpu::Extent3d { width: 1024, height: 576, depth_or_array_layers: 1 };

#[derive(Parser)]
struct Args {
    /// A heightmap or a mesh with Y up [default: a small landscape, in which craters are dug]
    terrain: Option<PathBuf>,
    /// Where the particles move and collide. A GPU adapter draws them either way
    #[arg(long, value_enum, default_value_t = Processor::Gpu)]
    backend: Processor,
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(1..=3_000_000))]
    particles: u32,
    /// Draw the last frame here, and open no window
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[arg(long, default_value_t = 1000, requires = "png")]
    frames: u32,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Processor {
    Cpu,
    Gpu,
}

/// What there is to simulate.
#[derive(Clone)]
struct Setting {
    ground: Ground,
    is_dug: bool,
    processor: Processor,
    particles: u32,
}

fn main() -> Result<()> {
    let Args { terrain, backend, particles, png, frames } = Args::parse();
    let ground = terrain.as_deref().map_or_else(small_landscape, read)?;
    let setting = Setting { ground, is_dug: terrain.is_none(), processor: backend, particles };
    let Some(png) = png else { return window::run(setting) };

    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (mut simulation, mut audit) = (Simulation::new(&adapter, setting)?, Audit::default());
    println!("on {}", simulation.terrain.backend());
    let mut colliding = Duration::ZERO;
    for _ in 0..frames {
        if simulation.fall()? {
            audit.forget_ground();
        }
        let (before, started) = (simulation.read_particles()?, Instant::now());
        simulation.collide()?;
        simulation.device.poll(wgpu::PollType::wait_indefinitely())?;
        colliding += started.elapsed();
        audit.check(simulation.terrain.ground(), &before, &simulation.read_particles()?)?;
    }
    save(&simulation, &png).with_context(|| png.display().to_string())?;
    println!(
        "{frames} frames of {particles} particles, at {:.1?} for each collide",
        colliding / frames.max(1)
    );
    println!("{audit}");
    ensure!(audit.wrong == 0, "none should have");
    Ok(())
}

fn read(path: &Path) -> Result<Ground> {
    let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
    Ok(match io::is_mesh(&bytes, path) {
        true => io::read_mesh(path, &Default::default())?.into(),
        false => io::read_heightfield(path, &Default::default())?.into(),
    })
}

fn small_landscape() -> Result<Ground> {
    let (demo, side) = (Heightfield::demo(), 257);
    let heights: Vec<_> =
        (0..side * side).map(|k| 0.15 * demo.vertex([4 * (k % side), 4 * (k / side)])[1]).collect();
    Ok(Heightfield::new(heights, [side; 2])?.into())
}

fn save(simulation: &Simulation, path: &Path) -> Result<()> {
    let (device, format) = (&simulation.device, wgpu::TextureFormat::Rgba8UnormSrgb);
    let picture = renderer::target(device, format, PICTURE);
    let pixels = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * PICTURE.width * PICTURE.height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    Renderer::new(simulation, format).draw(simulation, &picture);

    let mut encoder = device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(4 * PICTURE.width),
        rows_per_image: None,
    };
    encoder.copy_texture_to_buffer(
        picture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
        PICTURE,
    );
    let pixels = wgpu_31::read_back::<[u8; 4]>(&simulation.gpu, &mut encoder, Items::new(&pixels))?;
    simulation.queue.submit([encoder.finish()]);

    let mut png = png::Encoder::new(File::create(path)?, PICTURE.width, PICTURE.height);
    png.set_color(png::ColorType::Rgb);
    png.set_compression(png::Compression::High);
    let colours: Vec<_> =
        pixels.wait()?.into_iter().flat_map(|[red, green, blue, _]| [red, green, blue]).collect();
    Ok(png.write_header()?.write_image_data(&colours)?)
}
