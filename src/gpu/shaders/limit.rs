//! A limit surface's tables, in the layout of `patch.wgsl`.

use bytemuck::must_cast_slice;

use crate::ground::cage::Patches;
use crate::ground::smooth::Smooth;

/// Of a mesh's header: where its tables start. Of the ground's: how far any triangles are from their surface.
pub(super) const TABLES_AT: usize = 4;
pub(super) const TOLERANCE_AT: usize = 25;

pub(crate) struct Tables<'a> {
    header: [u32; 8],
    body: [&'a [u32]; 7],
}

impl<'a> Tables<'a> {
    /// Without a pose.
    pub fn of(patches: &'a Patches) -> Self {
        Self::with(patches, [&[]; 2])
    }

    pub(super) fn of_ground(Smooth { posed, charts, .. }: &'a Smooth) -> Self {
        Self::with(&posed.patches, [must_cast_slice(&posed.points), bytemuck::cast_slice(charts)])
    }

    fn with(
        Patches { faces, patches, rings, forest, .. }: &'a Patches,
        [pose, charts]: [&'a [u32]; 2],
    ) -> Self {
        let body = [
            faces,
            must_cast_slice(patches),
            rings,
            must_cast_slice(&forest.branches),
            must_cast_slice(&forest.weights),
            pose,
            charts,
        ];
        let mut header = [faces.len() as u32 - 1, 8, 0, 0, 0, 0, 0, 0];
        (1..7)
            .for_each(|table| header[table + 1] = header[table].saturating_add(body[table - 1].len() as u32));
        Self { header, body }
    }

    pub fn length(&self) -> usize {
        self.header.len() + self.body.iter().map(|table| table.len()).sum::<usize>()
    }

    pub fn words(&self) -> Vec<u32> {
        [&[&self.header[..]], &self.body[..]].concat().concat()
    }
}
