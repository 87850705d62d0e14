//! VRT mosaics have the values that GDAL reads from them.

use super::{level, scatter};
use crate::Folder;

fn vrt(size: usize, band: &str, content: &str) -> String {
    format!(
        "<VRTDataset rasterXSize=\"{size}\" rasterYSize=\"{size}\"><GeoTransform>-0.5,1,0,0.5,0,-1</GeoTransform>\n\
         <VRTRasterBand dataType=\"{band}\" band=\"1\">{content}</VRTRasterBand></VRTDataset>"
    )
}

/// Takes `size` pixels a side from the first corner to the second.
fn source(
    kind: &str,
    file: &str,
    [x, y]: [i32; 2],
    [to_x, to_y]: [i32; 2],
    size: usize,
    more: &str,
) -> String {
    format!(
        "<{kind}Source><SourceFilename relativeToVRT=\"1\">{file}</SourceFilename>\
         <SrcRect xOff=\"{x}\" yOff=\"{y}\" xSize=\"{size}\" ySize=\"{size}\"/>\
         <DstRect xOff=\"{to_x}\" yOff=\"{to_y}\" xSize=\"{size}\" ySize=\"{size}\"/>{more}</{kind}Source>"
    )
}

#[test]
fn what_gdalbuildvrt_writes_is_the_raster_that_was_cut() {
    let folder = Folder::with_land();
    folder.nested("cut/points.csv", scatter(300, 1));
    let Some(_) = folder.gdal("gdal_translate -a_srs EPSG:32612 -ot Int16 -scale 0 1 0 100 -a_scale 0.01 -a_offset 7 land.asc land.tif") else {
        return;
    };
    folder.gdal("gdal_translate -srcwin 0 0 17 29 land.tif cut/west.tif");
    folder.gdal("gdal_translate -srcwin 17 0 25 29 land.tif cut/east.tif");
    folder.gdal("gdalbuildvrt cut/inner.vrt cut/east.tif");
    folder.gdal("gdalbuildvrt all.vrt cut/west.tif cut/inner.vrt");
    let ask = |terrain| {
        folder.out(&format!("height {terrain} cut/points.csv --normals smooth --diagonal checker-odd"))
    };
    let whole = ask("land.tif");
    assert_eq!(ask("all.vrt --memory 1"), whole);
    assert_eq!(ask("cut"), whole);

    folder.remove("cut/east.tif").fails("height all.vrt cut/points.csv", 1, "east.tif: No such file");
    assert_eq!(folder.ask("all.vrt", "500003,4000003"), folder.ask("land.tif", "500003,4000003"));
}

#[test]
fn sources_are_cropped_scaled_and_drawn_in_order_as_gdal_draws_them() {
    let folder = Folder::with_land();
    let (nodata, scaled) = (
        "<NODATA>-9999</NODATA>",
        "<NODATA>-9999</NODATA><ScaleRatio>10</ScaleRatio><ScaleOffset>-3</ScaleOffset>",
    );
    let inner = source("Simple", "land.asc", [0, 0], [0, 0], 6, "")
        + &source("Simple", "land.asc", [14, 7], [1, 1], 5, "");
    folder.put("inner.vrt", vrt(6, "Float32", &format!("<NoDataValue>-9999</NoDataValue>{inner}")));
    let sources = [
        "<NoDataValue>-9999</NoDataValue><Scale>0.5</Scale><Offset>100</Offset>".into(),
        source("Complex", "inner.vrt", [0, 0], [14, 14], 6, scaled),
        source("Complex", "land.asc", [20, 10], [-3, -2], 16, nodata),
        source("Complex", "land.asc", [12, 5], [2, 2], 9, scaled),
        source("Simple", "land.asc", [14, 7], [8, 0], 5, ""),
        source("Simple", "land.asc", [37, 25], [0, 12], 9, ""),
    ];
    folder.put("m.vrt", vrt(20, "Int16", &sources.concat()));
    let Some(_) = folder.gdal("gdal_translate m.vrt m.tif") else { return };
    assert_eq!(folder.out("mesh m.vrt"), folder.out("mesh m.tif"));

    // The first is a hole of a later source that lets an earlier one show.
    for [x, y] in [[6, 6], [7, 4], [15, 19]] {
        let theirs = folder.gdal(&format!("gdallocationinfo m.tif {x} {y}")).unwrap();
        let theirs = theirs.split_once("Descaled Value: ").unwrap().1.trim();
        assert_eq!(folder.ask("m.vrt --memory 1", &format!("{x},-{y}")), [format!("{theirs},ok")]);
    }
}

#[test]
fn what_is_not_honoured_is_refused_by_name() {
    let folder = Folder::new();
    folder.put("a.asc", level([4, 4], [0.0, 0.0], 1.0));
    let plain =
        vrt(4, "Float32", &source("Complex", "a.asc", [0, 0], [0, 0], 4, "<SourceBand>1</SourceBand>"));
    assert_eq!(folder.put("m.vrt", &plain).ask("m.vrt", "1,-1"), ["1,ok"]);
    for (from, to, message) in [
        ("<DstRect xOff=\"0\"", "<DstRect xOff=\"0.5\"", "m.vrt: line 2: resampling"),
        ("xSize=\"4\"", "xSize=\"2\"", "convert it with: gdal_translate"),
        ("<VRTDataset", "<VRTDataset subClass=\"VRTWarpedDataset\"", "VRTWarpedDataset"),
        ("band=\"1\"", "subClass=\"VRTDerivedRasterBand\"", "VRTDerivedRasterBand"),
        ("<SourceBand>1", "<SourceBand>2", "SourceBand \"2\""),
        ("<SourceBand>", "<LUT>0:1,2:3</LUT><SourceBand>", "a source with LUT"),
        ("<ComplexSource>", "<AveragedSource/><ComplexSource>", "AveragedSource"),
        ("<ComplexSource>", "<MaskBand/><ComplexSource>", "a mask is not supported"),
        ("-0.5,1,0,", "-0.5,1,0.1,", "rotated"),
        ("a.asc", "/vsizip/a.zip/a.asc", "which is no file"),
        ("a.asc", "./m.vrt", "m.vrt: it includes itself"),
        ("</VRTDataset>", "", "it is not XML"),
        ("<ComplexSource>", &"<a b='/>'>".repeat(100_000), "nested over 64 deep"),
    ] {
        folder.put("m.vrt", plain.replacen(from, to, 1)).fails("info m.vrt", 1, message);
    }
}
