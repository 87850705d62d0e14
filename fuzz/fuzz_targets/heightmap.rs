//! Heightmaps that are told apart by their content: GeoTIFF, PNG, BMP, EXR, ASCII grid, ZIP, `.npy`, XYZ and text.

#![no_main]

use trueground::io::{HeightmapOptions, parse_heightfield};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match parse_heightfield(bytes, "map.gz", &HeightmapOptions::default()) {
        Ok(field) => assert!(!field.vertex(field.size().map(|side| side - 1))[1].is_infinite()),
        Err(error) => assert!(error.to_string().starts_with("map.gz: ")),
    }
});
