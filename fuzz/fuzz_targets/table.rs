//! Tables of points, as delimited text, `.npy`, GPX or GeoJSON.

#![no_main]

use trueground::io::{Dialect, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut table) = Table::new(bytes, Dialect::default(), &["x", "y", "z"]) else { return };
    assert!(table.columns_named("x").iter().all(|&column| column < table.width()));
    while let Ok(true) = table.next_row() {
        for error in (0..table.width()).filter_map(|column| table.number(column).err()) {
            assert!(error.to_string().contains("column"));
        }
    }
});
