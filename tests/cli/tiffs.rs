//! TIFF files, made tag by tag.

use crate::Folder;

pub const WIDTH: u16 = 256;
pub const HEIGHT: u16 = 257;
pub const COMPRESSION: u16 = 259;
pub const BANDS: u16 = 277;
pub const STRIP_BYTES: u16 = 279;
const SUBFILE_TYPE: u16 = 254;
const STRIP_OFFSETS: u16 = 273;
const GDAL_METADATA: u16 = 42112;

/// An image for each list of changes. Unchanged, it is 2 × 2 bytes in one strip. A value of `None` removes its tag.
pub fn tiff(images: &[&[(u16, Option<u32>)]], metadata: &str) -> Vec<u8> {
    let text = format!("<GDALMetadata>{metadata}</GDALMetadata>\0");
    let mut file =
        [b"II*\0", &(12 + text.len() as u32).to_le_bytes(), &[1, 2, 3, 4], text.as_bytes()].concat();
    for (number, changes) in (1..).zip(images) {
        let plain = [(WIDTH, 2), (HEIGHT, 2), (258, 8), (262, 0), (STRIP_OFFSETS, 8), (STRIP_BYTES, 4)];
        let tags: std::collections::BTreeMap<_, _> =
            plain.map(|(tag, value)| (tag, Some(value))).iter().chain(*changes).copied().collect();
        let longs = tags.into_iter().filter_map(|(tag, value)| Some((tag, 4u16, 1, value?)));
        let entries: Vec<_> = longs.chain([(GDAL_METADATA, 2, text.len() as u32, 12)]).collect();
        file.extend((entries.len() as u16).to_le_bytes());
        for (tag, kind, count, value) in entries {
            file.extend([tag, kind].map(u16::to_le_bytes).concat());
            file.extend([count, value].map(u32::to_le_bytes).concat());
        }
        let next = if number < images.len() { file.len() as u32 + 4 } else { 0 };
        file.extend(next.to_le_bytes());
    }
    file
}

#[test]
fn tiff_values_are_the_first_bands_as_gdal_reads_them() {
    let scale = |band: u32| format!("<Item name=\"SCALE\" sample=\"{band}\" role=\"scale\">10</Item>");
    let sparse = tiff(&[&[(STRIP_BYTES, Some(0))]], "");
    for (tiff, highest) in [(tiff(&[&[]], &scale(0)), 40), (tiff(&[&[]], &scale(1)), 4), (sparse, 0)] {
        assert_eq!(Folder::new().put("a.tif", tiff).json("info a.tif --json")["max"], highest);
    }
}

#[test]
fn what_a_mask_hides_is_not_taken_for_ground() {
    let (folder, [overview, mask]) = (Folder::new(), [1, 4].map(|kind| [(SUBFILE_TYPE, Some(kind))]));
    assert_eq!(folder.put("a.tif", tiff(&[&[], &overview], "")).json("info a.tif --json")["max"], 4);
    // The byte before the samples is 0.
    let mask = [mask[0], (STRIP_OFFSETS, Some(7))];
    assert_eq!(folder.put("a.tif", tiff(&[&[], &overview, &mask], "")).json("info a.tif --json")["holes"], 1);
    folder.put("a.tif", tiff(&[&[], &[mask[0], (WIDTH, Some(3))]], "")).fails(
        "info a.tif",
        1,
        "the mask has 3 x 2",
    );
}

#[test]
fn a_missing_tile_costs_only_the_part_of_it_that_is_in_the_image() {
    let side = Some(1 << 22);
    let tile = [(322, side), (323, side), (324, Some(0)), (325, Some(0))];
    let image = [&tile[..], &[(HEIGHT, Some(100_000)), (STRIP_OFFSETS, None), (STRIP_BYTES, None)]].concat();
    assert_eq!(Folder::new().put("a.tif", tiff(&[&image], "")).json("info a.tif --json")["height"], 100_000);
}
