//! What the library writes, and what it says of files, without the command.

use std::error::Error as _;

use trueground::doctor::{Observation, diagnose};
use trueground::io::{self, Export, ExportOptions, Model, Sidecar};
use trueground::{Backend, Bake, Engine, ErrorKind, Fit, Terrain};

use crate::common::Random;
use crate::rough_field;

fn terrain() -> Terrain {
    Terrain::new(rough_field(20, &mut Random(1)), &Backend::cpu()).unwrap()
}

#[test]
fn exported_tiles_read_back_and_are_known_again() {
    let (terrain, folder) = (terrain(), tempfile::tempdir().unwrap());
    let bake = Bake::new().with_size([13, 9]).with_tiles(8);
    let options = ExportOptions::new(folder.path().join("map.tif"), Some(Engine::Godot)).unwrap();
    let export = Export::new(&terrain, &bake, &options).unwrap();
    let (file, path) = (export.file([1, 0], || ()).unwrap(), export.path([1, 0]));
    assert!(export.files() == [2, 1] && path.ends_with("map_x1_y0.tif") && export.finished([1, 0]).is_none());
    std::fs::write(&path, &file.heightmap).unwrap();
    std::fs::write(io::sidecar_path(&path), file.sidecar.to_string()).unwrap();

    let (read, baked) =
        (io::read_heightfield(&path, &Default::default()).unwrap(), export.baker().tile([1, 0]).unwrap());
    assert!(
        read.vertices()
            .map(|[_, y, _]| y.to_bits())
            .eq(baked.field().vertices().map(|[_, y, _]| y.to_bits()))
    );
    let sidecar = export.finished([1, 0]).unwrap();
    assert_eq!(
        (sidecar.certificate(), sidecar.to_string()),
        (Some(baked.certificate()), file.sidecar.to_string())
    );
    assert!(Export::new(&terrain, &bake.with_fit(Fit::Above), &options).unwrap().finished([1, 0]).is_none());
    assert_eq!(io::companions(&path), [io::sidecar_path(&path)]);
    assert!(
        Sidecar::parse(br#"{"format": 1, "holes": "many"}"#).unwrap_err().to_string().contains("\"holes\"")
    );
}

#[test]
fn errors_name_options_and_keep_their_source() {
    let (terrain, unity) = (terrain(), ExportOptions::new("a.raw", Some(Engine::Unity)).unwrap());
    let error = Export::new(&terrain, &Bake::new().with_size([100, 100]), &unity).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Options && error.to_string().ends_with("give `with_size` 129x129"),
        "{error}"
    );
    let parsed = |bytes: &[u8], name| io::parse_heightfield(bytes, name, &Default::default()).unwrap_err();
    assert!(
        parsed(b"a,b\n1,2\n3,4\n3,4,5\n", "a.csv")
            .to_string()
            .contains("which `dialect.delimiter` can change")
    );
    assert!(
        parsed(b"1,2\n3,--skip\n", "a.csv")
            .with_option_names(|_| "?".into())
            .to_string()
            .contains("\"--skip\"")
    );

    assert!(parsed(b"\x89PNG\r\n\x1a\n", "a.png").source().is_some());
    let missing = io::read_mesh("no such file.obj", &Default::default()).unwrap_err();
    assert_eq!(
        missing.source().unwrap().downcast_ref::<std::io::Error>().unwrap().kind(),
        std::io::ErrorKind::NotFound
    );
}

#[test]
fn model_reads_back_from_both_formats_and_a_wrong_one_writes_nothing() {
    let (positions, quad) =
        ([[0.0, 1.0, 0.0], [0.0, 2.0, 1.0], [1.0, 3.0, 1.0], [1.0, 2.0, 0.0]], [[0, 1, 2, 3]]);
    let (model, [mut obj, mut glb, mut none]) = (Model::new(&positions, &quad), [(); 3].map(|()| Vec::new()));
    model.write_obj(&mut obj).and(model.write_glb(&mut glb)).unwrap();
    for (bytes, name) in [(obj, "a.obj"), (glb, "a.glb")] {
        assert_eq!(io::parse_mesh(&bytes, name, &Default::default()).unwrap().vertices(), positions);
    }
    for (model, message) in [
        (Model::new(&positions[..3], &quad), "face 0: there is no vertex 3; there are 3"),
        (model.with_normals(&positions[..2]), "there are 2 normals for 4 positions"),
        (model.with_uvs(&[[0.0; 2]], &quad), "face 0: there is no UV 1; there are 1"),
        (model.with_uvs(&[[0.0; 2]], &[[0; 3]]), "there are 3 corners with UVs for 4 corners"),
    ] {
        let errors = [model.write_obj(&mut none), model.write_glb(&mut none)]
            .map(|result| result.unwrap_err().to_string());
        assert!(errors == [message; 2] && none.is_empty(), "{errors:?}");
    }
}

#[test]
fn doctor_refuses_observations_that_say_nothing() {
    let (terrain, seen) = (terrain(), Observation::new([0.0; 2], 11.0));
    for (observed, tolerance) in
        [(&[][..], None), (&[Observation::new([f64::NAN; 2], 0.0)], None), (&[seen], Some(-1.0))]
    {
        assert_eq!(diagnose(&terrain, observed, tolerance).unwrap_err().kind(), ErrorKind::Input);
    }
}
