use bevy::mesh::{Indices, PrimitiveTopology};
use bevy_trueground::Grounded;

use super::*;

#[test]
fn ground_follows_its_entity_and_its_ancestors_and_goes_with_them() {
    let mut app = app();
    let (deck, parent) =
        (deck(&mut app, Vec3::Y), app.world_mut().spawn(Transform::from_xyz(10.0, 2.0, 0.0)).id());
    app.update();
    assert_eq!(height(&mut app, 0.5, 0.5), Some(1.0));

    app.world_mut().entity_mut(deck).insert(ChildOf(parent));
    app.update();
    assert_eq!([height(&mut app, 0.5, 0.5), height(&mut app, 10.5, 0.5)], [None, Some(3.0)]);

    let ray = Ray3d::new(vec3(10.0, 7.0, 1.0), Dir3::NEG_Y);
    let hit =
        app.world_mut().run_system_once(move |ground: GroundQuery| ground.cast_ray(ray)).unwrap().unwrap();
    assert_eq!((hit.entity, hit.distance, hit.normal), (deck, 4.0, Vec3::Y));

    app.world_mut().despawn(parent);
    app.update();
    assert_eq!(height(&mut app, 10.5, 0.5), None);
}

#[test]
fn turned_mirrored_and_sheared_ground_lies_where_bevy_draws_it() {
    let turned = Quat::from_euler(EulerRot::YXZ, 0.7, 0.3, -0.2);
    for (outer, inner) in [
        (Vec3::ONE, vec3(2.0, 1.0, 3.0)),
        (Vec3::ONE, vec3(-2.0, 1.0, 3.0)),
        (vec3(3.0, 1.0, 0.5), Vec3::ONE),
    ] {
        for is_map in [false, true] {
            let mut app = app();
            let ground = if is_map { lay(&mut app, ramp(0.0)) } else { deck(&mut app, Vec3::ZERO) };
            let parent = app.world_mut().spawn(Transform::from_xyz(5.0, 6.0, 7.0).with_scale(outer)).id();
            app.world_mut().entity_mut(ground).insert(ChildOf(parent));
            app.update();
            *transform(&mut app, ground) = Transform::from_rotation(turned).with_scale(inner);
            app.update();
            let drawn =
                app.world().get::<GlobalTransform>(ground).unwrap().transform_point(vec3(1.5, 0.0, 1.0));
            assert!((height(&mut app, drawn.x, drawn.z).unwrap() - drawn.y).abs() < 1e-4, "{outer} {inner}");
        }
    }
}

#[test]
fn bad_ground_is_left_out_until_it_is_mended_and_the_rest_goes_on() {
    let mut app = app();
    let [good, bad] = [0.0, 10.0].map(|x| deck(&mut app, Vec3::X * x));
    let lines = app.world_mut().add_asset(Mesh::new(PrimitiveTopology::LineList, default()));
    app.world_mut().spawn(Ground::mesh(lines));
    app.update();
    for wrong in
        [Transform::from_xyz(10.0, f32::NAN, 0.0), Transform::from_xyz(10.0, 0.0, 0.0).with_scale(Vec3::ZERO)]
    {
        transform(&mut app, good).translation.y += 1.0;
        *transform(&mut app, bad) = wrong;
        app.update();
        assert_eq!(
            [height(&mut app, 0.0, 0.0), height(&mut app, 10.0, 0.0)],
            [Some(transform(&mut app, good).translation.y), None]
        );
        *transform(&mut app, bad) = Transform::from_xyz(10.0, 5.0, 0.0);
        app.update();
        assert_eq!(height(&mut app, 10.0, 0.0), Some(5.0));
    }
}

#[test]
fn changed_mesh_is_changed_ground() {
    let mut app = app();
    let strip = |y: f32| {
        Mesh::new(PrimitiveTopology::TriangleStrip, default())
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_POSITION,
                vec![[0.0, y, 0.0], [0.0, y, 1.0], [1.0, y, 0.0], [1.0, y, 1.0]],
            )
            .with_inserted_indices(Indices::U16(vec![0, 1, 2, 3, u16::MAX]))
    };
    let mesh = app.world_mut().add_asset::<Mesh>(strip(1.0));
    app.world_mut().spawn(Ground::mesh(mesh.clone()));
    app.update();
    assert_eq!(height(&mut app, 0.9, 0.9), Some(1.0));
    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&mesh, strip(2.0)).unwrap();
    app.update();
    assert_eq!(height(&mut app, 0.9, 0.9), Some(2.0));
}

#[test]
fn each_grounded_entity_has_its_own_offset_step_and_layers() {
    let mut app = app();
    lay(&mut app, ramp(0.0));
    let bridge = deck(&mut app, vec3(10.0, 3.0, 10.0));
    let on_second = app.world().get::<Ground>(bridge).unwrap().clone().with_layers(2);
    app.world_mut().entity_mut(bridge).insert(on_second);
    let plain = Grounded::default();
    let cases = [
        (plain, 1.0, 0.0),
        (plain, 2.6, 3.0),
        (plain, -50.0, 0.0),
        (plain.with_step(f32::INFINITY), -50.0, 3.0),
        (plain.with_layers(1), 9.0, 0.0),
        (plain.with_offset(2.8), 2.8, 2.8),
        (plain.with_offset(0.1).with_step(0.0), 9.0, 3.1),
        (plain.with_layers(4), 7.0, 7.0),
    ];
    let entities = cases
        .map(|(grounded, y, _)| app.world_mut().spawn((grounded, Transform::from_xyz(10.0, y, 10.0))).id());
    run(&mut app, 5);
    assert_eq!(entities.map(|entity| transform(&mut app, entity).translation.y), cases.map(|case| case.2));
}

#[test]
fn aligned_entity_leans_keeps_its_heading_and_then_rests_even_as_a_child() {
    let mut app = app();
    lay(&mut app, ramp(0.5));
    let tilted = Transform::from_xyz(3.0, 1.0, 2.0)
        .with_rotation(Quat::from_rotation_z(0.3))
        .with_scale(Vec3::splat(2.0));
    let parent = app.world_mut().spawn(tilted).id();
    let start = GlobalTransform::from(
        Transform::from_xyz(10.0, 30.0, 10.0).with_rotation(Quat::from_rotation_y(0.8)),
    );
    let grounded = Grounded::default().with_alignment(1.0);
    let entities = [
        app.world_mut().spawn((grounded, start.compute_transform())).id(),
        app.world_mut().spawn((grounded, start.reparented_to(&tilted.into()), ChildOf(parent))).id(),
    ];
    run(&mut app, 5);
    let rested = app.world().read_change_tick();
    run(&mut app, 5);
    for entity in entities {
        let global = app.world().get::<GlobalTransform>(entity).unwrap();
        assert!(global.translation().abs_diff_eq(vec3(10.0, 5.0, 10.0), 1e-4), "{global:?}");
        assert!(global.up().abs_diff_eq(vec3(-0.5, 1.0, 0.0).normalize(), 1e-5));
        assert!(global.forward().xz().normalize().abs_diff_eq(start.forward().xz(), 1e-5));
        assert!(
            app.world().entity(entity).get_change_ticks::<Transform>().unwrap().changed.get() <= rested.get()
        );
    }
}
