//! The engines' presets.

use trueground::{Engine, Heightfield};

#[test]
fn parrys_defaults_are_anti_and_its_scale_stretches_heights() {
    let field =
        Heightfield::from_parry(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [2, 3], [8.0, 2.0, 1.0], &[]).unwrap();
    assert_eq!((field.vertex([2, 0]), field.diagonals()), ([4.0, 8.0, -0.5], Engine::Rapier.diagonals()));
    let error = Heightfield::from_parry(&[0.0; 6], [2, 3], [1.0; 3], &[0]).unwrap_err();
    assert_eq!(error.to_string(), "2 rows of 3 columns need 2 statuses, but 1 were given");
}

#[test]
fn every_engine_is_found_by_its_name() {
    for &engine in Engine::ALL {
        assert_eq!(engine.to_string().to_uppercase().parse::<Engine>().unwrap(), engine);
    }
    assert!("quake".parse::<Engine>().unwrap_err().to_string().contains("rapier, jolt"));
}
