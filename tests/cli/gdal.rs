//! One raster in the forms that GDAL writes. Each gives `gdallocationinfo`'s values, or is refused with a command.

use std::process::Command;

use crate::{Folder, common, finish};

const SIZE: [usize; 2] = [37, 21];

impl Folder {
    #[track_caller]
    fn with_gdal(&self, line: &str) -> String {
        let run = finish(Command::new("sh").args(["-c", line]).current_dir(&self.0));
        assert_eq!(run.code, 0, "{line}: {}", run.err);
        run.out
    }
}

/// With `source.tif`, whose samples fit a byte and are missing where they are 0, and `points.txt`, its pixels' centres.
fn folder() -> Option<Folder> {
    Command::new("gdalinfo").arg("--version").output().inspect_err(|_| common::skip("GDAL")).ok()?;
    let (folder, [width, height]) = (Folder::new(), SIZE);
    let value =
        |k: usize| if k % 101 == 50 { 0 } else { 1 + (k % width * 5 + k / width * 3 + k * k % 7) % 250 };
    let values = String::from_iter((0..width * height).map(|k| format!("{} ", value(k))));
    let header = format!(
        "ncols {width}\nnrows {height}\nxllcorner 500000\nyllcorner 4100000\ncellsize 10\nnodata_value 0"
    );
    let points = (0..width * height)
        .map(|k| format!("{} {}\n", 500_005 + 10 * (k % width), 4_100_005 + 10 * (k / width)));
    folder.put("source.asc", format!("{header}\n{values}\n")).put("points.txt", String::from_iter(points));
    folder.with_gdal("gdal_translate -q -ot Int16 -a_srs EPSG:32611 source.asc source.tif");
    Some(folder)
}

/// Its values with its scale, offset and mask applied.
fn by_gdal(folder: &Folder, name: &str) -> Vec<Option<f64>> {
    let script = format!(
        "gdal_translate -q -of VRT -b 1 -unscale -ot Float64 {name} values.vrt && gdal_translate -q -of VRT -b mask {name} mask.vrt \
         && for band in values mask; do gdallocationinfo -valonly -geoloc $band.vrt < points.txt; done"
    );
    let numbers = Vec::from_iter(folder.with_gdal(&script).lines().map(|line| line.parse::<f64>().unwrap()));
    let (values, mask) = numbers.split_at(SIZE[0] * SIZE[1]);
    values
        .iter()
        .zip(mask)
        .map(|(&value, &shown)| (shown > 0.0 && !value.is_nan()).then_some(value))
        .collect()
}

#[track_caller]
fn assert_same(folder: &Folder, name: &str, table: &str, what: &str) {
    let ours = table.lines().skip(1).map(|row| row.split(',').nth(2).unwrap().parse::<f64>().ok());
    let pairs = Vec::from_iter(ours.zip(by_gdal(folder, name)).enumerate());
    let differ = |(_, (ours, theirs)): &&(usize, (Option<f64>, Option<f64>))| {
        ours.zip(*theirs).map_or(ours != theirs, |(a, b)| (a - b).abs() > 1e-5 * b.abs().max(1.0))
    };
    assert_eq!((pairs.len(), pairs.iter().find(differ)), (SIZE[0] * SIZE[1], None), "{what}");
}

/// Each is an extension and the arguments that write it.
fn compare(forms: &[(&str, &str)]) {
    let Some(folder) = folder() else { return };
    for (number, (extension, arguments)) in forms.iter().enumerate() {
        let name = format!("form{number}.{extension}");
        folder.with_gdal(&format!("gdal_translate -q {arguments} source.tif {name}"));
        assert_same(
            &folder,
            &name,
            &folder.out(&format!("height {name} points.txt --edge pixel --backend cpu")),
            arguments,
        );
    }
}

#[test]
fn tiff_codecs_and_layouts() {
    compare(&[
        ("tif", "-co COMPRESS=ZSTD -co PREDICTOR=2"),
        (
            "tif",
            "-ot Float32 -co COMPRESS=ZSTD -co PREDICTOR=3 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16",
        ),
        ("tif", "-co COMPRESS=LERC -co BLOCKYSIZE=8"),
        ("tif", "-ot Float32 -a_nodata nan -co COMPRESS=LERC_DEFLATE -co MAX_Z_ERROR=0.3"),
        (
            "tif",
            "-ot Float64 -b 1 -b 1 -co COMPRESS=LERC_ZSTD -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16",
        ),
        ("tif", "-of COG -co COMPRESS=LERC -ot UInt16"),
        ("tif", "-ot UInt16 -co NBITS=11 -co COMPRESS=LZW"),
        ("tif", "-ot Float32 -co NBITS=16 -co ENDIANNESS=BIG"),
        ("tif", "-b 1 -b 1 -b 1 -ot Int32 -co INTERLEAVE=BAND -co COMPRESS=PACKBITS -mo AREA_OR_POINT=Point"),
    ]);
}

#[test]
fn tiff_companions_scales_and_masks() {
    compare(&[
        ("tif", "-co PROFILE=BASELINE -a_scale 0.25 -a_offset -7"),
        ("tif", "-co PROFILE=BASELINE -co TFW=YES --config GDAL_PAM_ENABLED NO"),
        ("tif", "-co PROFILE=GeoTIFF -a_scale 2"),
        ("tif", "-a_srs EPSG:32611+5703 -a_scale 0.1 -a_offset 50"),
        ("tif", "-a_srs EPSG:32611+5703 -a_scale 0.1 -a_offset 50 -co GEOTIFF_VERSION=1.0"),
        ("tif", "-a_nodata none -mask 1"),
        ("tif", "-a_nodata none -mask 1 --config GDAL_TIFF_INTERNAL_MASK YES -co COMPRESS=ZSTD"),
        ("tif", "-a_nodata none -ot Byte -b 1 -b mask -colorinterp gray,alpha"),
        ("tif", "-a_nodata none -ot Byte -b 1 -b mask -colorinterp gray,alpha -co COMPRESS=LERC"),
        (
            "tif",
            "-a_nodata none -ot UInt16 -b 1 -b 1 -b 1 -b 1 -colorinterp red,green,blue,alpha -co INTERLEAVE=BAND",
        ),
    ]);
}

#[test]
fn other_formats() {
    compare(&[
        ("png", "-ot UInt16 -a_scale 0.5"),
        ("png", "-ot Byte -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO"),
        ("bmp", "-ot Byte -co WORLDFILE=YES"),
        ("bmp", "-ot Byte -b 1 -b 1 -b 1"),
        ("asc", "-of AAIGrid -a_scale 3 -a_offset 1"),
        ("xyz", "-of XYZ -co ADD_HEADER_LINE=YES -co COLUMN_SEPARATOR=,"),
        ("bil", "-of EHdr -b 1 -b 1 -a_scale 0.5"),
        ("flt", "-of EHdr -ot Float32"),
        ("raw", "-of ENVI -ot Float64 -b 1 -b 1 -co INTERLEAVE=BIP -a_scale 2 -a_offset 3"),
        ("bil", "-of ENVI -co INTERLEAVE=BIL -co SUFFIX=ADD --config GDAL_PAM_ENABLED NO"),
    ]);
}

#[test]
fn a_form_that_is_refused_opens_after_the_command_in_the_message() {
    let Some(folder) = folder() else { return };
    for (name, arguments) in [
        ("a.nc", "-of netCDF -a_scale 0.5"),
        ("b.img", "-of HFA"),
        ("c.grd", "-of GSAG"),
        ("d.tif", "-co COMPRESS=LZMA"),
        ("e.tif", "-ot UInt32 -co NBITS=24"),
        ("f.raw", "-of PAux"),
        ("g.sdat", "-of SAGA"),
    ] {
        folder.with_gdal(&format!("gdal_translate -q {arguments} source.tif {name}"));
        let run = folder.run(&format!("info {name}"));
        let command = run.err.split_once("gdal_translate").unwrap_or_else(|| panic!("{name}: {}", run.err)).1;
        folder.with_gdal(&format!(
            "gdal_translate -q {}",
            command.replace("IN.tif", name).replace("IN ", &format!("{name} "))
        ));
        assert_same(&folder, name, &folder.out("height OUT.tif points.txt --edge pixel --backend cpu"), name);
    }
}

#[test]
fn map_tiles_tints_and_archives() {
    let Some(folder) = folder() else { return };
    let three = "gdal_translate -q -ot Byte -a_nodata none -b 1 -b 1 -b 1 -colorinterp red,green,blue";
    folder.with_gdal(&format!(
        "{three} -scale_1 0 1 1 1 -scale_2 0 1 135 135 -scale_3 0 1 0 1 source.tif packed.tif"
    ));
    folder.fails("info packed.tif", 1, "--encoding terrain-rgb");
    assert_eq!(folder.at("packed.tif --encoding terrain-rgb", "500005,4100205"), "9.7,ok");
    folder.with_gdal(&format!(
        "{three} -scale_1 0 10 0 4 -scale_2 0 1 0 1 -scale_3 0 10 0 7 source.tif tinted.png"
    ));
    folder.warns("info tinted.png", "its green channel");
    assert_eq!(folder.json("info tinted.png --json")["max"], folder.json("info source.tif --json")["max"]);
    folder.with_gdal(&format!(
        "{three} -scale_1 0 255 255 0 -scale_2 0 1 0 1 -scale_3 0 1 9 9 source.tif ramp.png"
    ));
    folder.fails("info ramp.png", 1, "export its heights as grey");

    folder.with_gdal("mkdir tiles && gdal_translate -q -of AAIGrid source.tif /vsizip/tiles/a.zip/dem/a.asc");
    for terrain in ["tiles/a.zip", "tiles"] {
        assert_same(
            &folder,
            "source.tif",
            &folder.out(&format!("height {terrain} points.txt --edge pixel --backend cpu")),
            terrain,
        );
    }
}

#[test]
fn gdal_finds_the_system_of_a_bake() {
    let Some(folder) = folder() else { return };
    folder.with_gdal("gdal_translate -q -of AAIGrid source.tif esri.asc");
    folder.out("bake esri.asc -o baked.tif");
    folder.out("bake source.tif -o other.r16");
    for name in ["baked.tif", "other.prj"] {
        assert!(
            folder.with_gdal(&format!("gdalsrsinfo -o proj4 {name}")).contains("+proj=utm +zone=11"),
            "{name}"
        );
    }
}
