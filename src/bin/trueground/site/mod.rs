//! The ground that a command works on: one file that is read whole, or a world whose tiles come and go.

mod groups;

use anyhow::Result;
use indicatif::{HumanBytes, HumanCount};
use trueground::internal::{Named, Stream, as_grid, material_of};
use trueground::world::Shape;
use trueground::{Axes, Backend, Ground, Terrain};

use crate::output::{progress, tell};

pub struct Site {
    pub terrain: Terrain,
    /// Those in which the user speaks of it. A wide world's terrain may be anchored elsewhere.
    pub axes: Axes,
    pub parts: Parts,
}

pub enum Parts {
    /// With the mesh again as a shape, if its materials are wanted.
    One {
        name: String,
        shape: Option<Shape>,
    },
    Streamed(Box<Stream>),
}

impl Site {
    pub fn with_backend(self, backend: &Backend) -> Result<Self> {
        Ok(Self { terrain: self.terrain.with_backend(backend)?, ..self })
    }

    /// With all of a world's parts, whatever the budget.
    pub fn whole(mut self) -> Result<Self> {
        if let Parts::Streamed(stream) = &mut self.parts {
            let _progress = progress(None).with_message("reading the tiles");
            stream.hold(&mut self.terrain, &Vec::from_iter(0..stream.part_count()))?;
        }
        Ok(self)
    }

    /// The same, and as one grid if its tiles make one.
    pub fn joined(self) -> Result<Self> {
        let site = self.whole()?;
        let (Ground::World(world), Some(lattice)) =
            (site.terrain.ground(), site.stream().and_then(Stream::lattice))
        else {
            return Ok(site);
        };
        let Some(field) = as_grid(world, lattice)? else { return Ok(site) };
        let parts = Parts::One { name: String::new(), shape: None };
        Ok(Self { terrain: Terrain::new(field, site.terrain.backend())?, parts, ..site })
    }

    pub fn stream(&self) -> Option<&Stream> {
        if let Parts::Streamed(stream) = &self.parts { Some(stream) } else { None }
    }

    /// In the frame of the terrain as it is anchored now.
    #[inline]
    pub fn to_local(&self, map: [f64; 2]) -> [f32; 2] {
        self.stream()
            .map_or_else(|| self.terrain.ground().to_local(map), |stream| stream.to_local(&self.terrain, map))
    }

    /// In the frame of its axes, wherever the terrain is anchored.
    pub fn to_home(&self, map: [f64; 2]) -> [f32; 2] {
        self.stream().map_or_else(|| self.terrain.ground().to_local(map), |stream| stream.to_home(map))
    }

    /// The box around the ground, in the frame of its axes. A world's is flat, so that no tile is read for it.
    pub fn outline(&self) -> [[f32; 3]; 2] {
        self.stream().map_or_else(|| self.terrain.ground().bounds(), Stream::outline)
    }

    /// The same with a world's heights, for which each tile is read in turn.
    pub fn bounds(&mut self) -> Result<[[f32; 3]; 2]> {
        let mut bounds = self.outline();
        if let Parts::Streamed(stream) = &mut self.parts {
            let _progress = progress(None).with_message("reading the tiles");
            [bounds[0][1], bounds[1][1]] = stream.height_range(&mut self.terrain)?.unwrap_or_default();
        }
        Ok(bounds)
    }

    /// Anchors a wide world near a place on the map for good.
    pub fn settle_near(&mut self, map: [f64; 2]) -> Result<()> {
        if let Some(axes) = self.stream().map(|stream| stream.axes_in(stream.square(map))) {
            self.terrain.set_origin(axes.anchor().position())?;
            self.axes = axes;
        }
        Ok(())
    }

    /// Reads what a sphere needs on its way through some local points.
    pub fn prepare(&mut self, way: &[[f32; 2]], radius: f64) -> Result<()> {
        let Parts::Streamed(stream) = &mut self.parts else { return Ok(()) };
        let mut parts = Vec::new();
        for leg in way.windows(2) {
            stream.parts_along(
                [leg[0], leg[1]].map(|point| self.axes.anchor().to_map(point)),
                radius,
                &mut parts,
            );
        }
        Ok(stream.hold(&mut self.terrain, &parts)?)
    }

    /// Of a triangle that has just answered.
    pub fn identify(&self, triangle: u32) -> Option<Named<'_>> {
        match &self.parts {
            Parts::One { shape, .. } => Some(Named {
                part: 0,
                material: shape.as_ref().and_then(|shape| material_of(shape, triangle)),
            }),
            Parts::Streamed(stream) => stream.identify(&self.terrain, triangle),
        }
    }

    pub fn name_of(&self, part: u32) -> String {
        match &self.parts {
            Parts::One { name, .. } => name.clone(),
            Parts::Streamed(stream) => stream.name(part),
        }
    }

    pub fn print_account(&self) {
        let Some(stream) = self.stream() else { return };
        let (parts, reads, most) =
            (HumanCount(stream.part_count().into()), HumanCount(stream.reads), HumanBytes(stream.most_bytes));
        tell(format_args!(
            "parts     {parts}; tiles were read {reads} times, and took about {most} at the most"
        ));
    }
}
