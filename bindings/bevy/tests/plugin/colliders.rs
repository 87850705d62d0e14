use super::*;

fn check(drop_from: impl Fn(Vec3) -> Option<f32>) {
    let mut app = app();
    lay(&mut app, rough());
    app.update();
    for Vec2 { x, y: z } in points() {
        let (ours, theirs) =
            (height(&mut app, x, z), drop_from(vec3(x, 50.0, z)).map(|distance| 50.0 - distance));
        assert!(
            (ours.unwrap_or(-1.0) - theirs.unwrap_or(-1.0)).abs() < 1e-3,
            "{ours:?} and {theirs:?} at {x}, {z}"
        );
    }
}

#[test]
fn avian_has_the_same_diagonals_and_holes() {
    let (collider, at) = Heightmap::new(rough()).avian_collider();
    check(|start| {
        collider
            .cast_ray(at.translation, at.rotation, start, Vec3::NEG_Y, 100.0, true)
            .map(|(distance, _)| distance)
    });
}

#[test]
fn rapier_has_the_same_diagonals_and_holes() {
    let (collider, at) = Heightmap::new(rough()).rapier_collider();
    check(|start| collider.cast_ray(at.translation, at.rotation, start, Vec3::NEG_Y, 100.0, true));
}
