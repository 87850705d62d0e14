//! Formats that are known but not read, each with the command that converts it.

use crate::base::{Error, Result};

const RASTER: &str = "gdal_translate IN OUT.tif";
const CLOUD: &str = "pdal translate IN OUT.tif --writers.gdal.resolution=1 --writers.gdal.output_type=idw";
const SCENE: &str = "assimp export IN OUT.glb";
const BLENDER: &str =
    "blender -b IN --python-expr \"import bpy; bpy.ops.export_scene.gltf(filepath='OUT.glb')\"";
const VECTOR: &str = "ogr2ogr OUT.geojson IN";

struct Foreign {
    name: &'static str,
    starts: &'static [&'static [u8]],
    extensions: &'static [&'static str],
    command: &'static str,
}

const fn foreign(
    name: &'static str,
    starts: &'static [&'static [u8]],
    extensions: &'static [&'static str],
    command: &'static str,
) -> Foreign {
    Foreign { name, starts, extensions, command }
}

#[rustfmt::skip]
const KNOWN: &[Foreign] = &[
    foreign("NetCDF", &[b"CDF\x01", b"CDF\x02", b"CDF\x05"], &["nc", "nc4"], RASTER),
    foreign("NetCDF or HDF", &[b"\x89HDF\r\n", b"\x0e\x03\x13\x01"], &["h5", "hdf", "bag"], RASTER),
    foreign("DTED", &[b"UHL1"], &["dt0", "dt1", "dt2"], RASTER),
    foreign("Erdas IMG", &[b"EHFA_HEADER_TAG"], &["img"], RASTER),
    foreign("USGS DEM", &[], &["dem"], RASTER),
    foreign("GRIB", &[b"GRIB\0"], &["grb", "grb2", "grib", "grib2"], RASTER),
    foreign("JPEG", &[b"\xff\xd8\xff"], &["jpg", "jpeg"], RASTER),
    foreign("JPEG 2000", &[b"\0\0\0\x0cjP  "], &["jp2", "j2k"], RASTER),
    foreign("GIF", &[b"GIF87a", b"GIF89a"], &[], RASTER),
    foreign("WebP", &[], &["webp"], RASTER),
    foreign("Netpbm", &[], &["pgm", "ppm", "pnm"], RASTER),
    foreign("Surfer's grid", &[b"DSAA", b"DSBB", b"DSRB"], &[], RASTER),
    foreign("Terragen's terrain", &[b"TERRAGENTERRAIN"], &[], RASTER),
    foreign("a binary terrain of VTP", &[b"binterr1"], &[], RASTER),
    foreign("ZMap", &[b"!\n! Created by GDAL"], &["zmap"], RASTER),
    foreign("a GIS's own grid", &[], &["adf", "sdat", "sgrd", "rst", "grd", "gri", "ers", "hf2", "gtx", "pix"], RASTER),
    foreign("a GeoPackage or MBTiles", &[b"SQLite format 3"], &[], RASTER),
    foreign("LAS, a point cloud", &[b"LASF"], &["las", "laz"], CLOUD),
    foreign("E57, a point cloud", &[b"ASTM-E57"], &[], CLOUD),
    foreign("FBX", &[b"Kaydara FBX", b"; FBX"], &["fbx"], SCENE),
    foreign("COLLADA", &[], &["dae"], SCENE),
    foreign("3DS", &[], &["3ds"], SCENE),
    foreign("Blender's own format", &[b"BLENDER-", b"BLENDER_"], &["blend"], BLENDER),
    foreign("a shapefile", &[b"\0\0\x27\x0a\0\0\0\0"], &["shp"], VECTOR),
    foreign("KML", &[], &["kml"], VECTOR),
    foreign("a 7-Zip archive", &[b"7z\xbc\xaf\x27\x1c"], &[], "7z x IN"),
    foreign("a tar archive", &[], &["tar", "tgz"], "tar xf IN"),
];

pub fn check_start(bytes: &[u8]) -> Result<()> {
    refuse(KNOWN.iter().find(|known| known.starts.iter().any(|start| bytes.starts_with(start))))
}

pub fn check_extension(extension: &str) -> Result<()> {
    refuse(KNOWN.iter().find(|known| known.extensions.contains(&extension)))
}

fn refuse(found: Option<&Foreign>) -> Result<()> {
    found.map_or(Ok(()), |Foreign { name, command, .. }| {
        Err(Error::input(format!("it is {name}, which is not read; convert it with: {command}")))
    })
}
