//! Masks, which are further images in a TIFF or a `.msk` file beside a raster. A pixel that is 0 there is a hole.

use std::io::Cursor;

use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::tiff_pixels::{Pixels, Tiff, undecodable};
use crate::base::{Error, Result};

/// The subfile type of a mask that is no overview.
const FULL_MASK: u32 = 4;
/// More than the overviews of the largest grid.
const DIRECTORIES_TO_SEARCH: usize = 64;

/// Damage to a later directory does no harm to the first image.
pub fn within(tiff: &mut Tiff) -> Result<Option<Pixels>> {
    let mut next = tiff.image_ifd().directory().next();
    for _ in 0..DIRECTORIES_TO_SEARCH {
        let Some(directory) = next.and_then(|place| tiff.read_directory(place).ok()) else { break };
        let kind = tiff.read_directory_tags(&directory).find_tag_unsigned(Tag::NewSubfileType);
        if matches!(kind, Ok(Some(FULL_MASK))) {
            return Pixels::new(tiff, Some(&directory)).map(Some).map_err(|error| error.at("its mask"));
        }
        next = directory.next();
    }
    Ok(None)
}

pub fn apply_file(file: &[u8], heights: &mut [f32], size: [u64; 2]) -> Result<()> {
    let mut tiff = Decoder::new(Cursor::new(file)).map_err(undecodable)?;
    apply(&Pixels::new(&mut tiff, None)?, file, heights, size)
}

pub fn apply(
    mask: &Pixels,
    file: &[u8],
    heights: &mut [f32],
    size @ [width, height]: [u64; 2],
) -> Result<()> {
    if mask.size != size {
        let [columns, rows] = mask.size;
        return Err(Error::input(format!(
            "the mask has {columns} x {rows} pixels, and the raster {width} x {height}"
        )));
    }
    mask.check_claim(file)?;
    let mut heights = heights.iter_mut();
    mask.decode(file, &[0], 0.0, |row| {
        row[0]
            .iter()
            .zip(&mut heights)
            .filter(|(shown, _)| **shown == 0.0)
            .for_each(|(_, height)| *height = f32::NAN);
        Ok(())
    })
}
