//! The textured sphere.

use glam::{DVec3, Vec2, Vec3, Vec4};
use trueground::{Backend, Sphere};

use crate::both_backends;

#[test]
fn level_3_has_768_even_triangles_close_to_the_sphere() {
    for backend in both_backends() {
        let sphere = Sphere::new(3, 1.0, &backend).unwrap();
        let (mut farthest, mut areas) = (0.0f64, Vec::new());
        for triangle in &sphere.triangles {
            let [a, b, c] = triangle.map(|k| Vec3::from(sphere.positions[k as usize]).as_dvec3());
            let normal = (b - a).cross(c - a);
            assert!(normal.dot(a) > 0.0);
            // The point nearest the centre: the foot of the perpendicular if that is inside, else an edge's middle.
            let foot = normal * normal.dot(a) / normal.length_squared();
            let edges = [[a, b], [b, c], [c, a]];
            let is_inside = edges.iter().all(|&[p, q]| (q - p).cross(foot - p).dot(normal) >= 0.0);
            let middles =
                edges.map(|[p, q]: [DVec3; 2]| p.midpoint(q).length()).into_iter().fold(1.0, f64::min);
            farthest = farthest.max(1.0 - if is_inside { foot.length() } else { middles });
            areas.push(normal.length());
        }
        areas.sort_by(f64::total_cmp);
        assert_eq!(areas.len(), 768);
        assert!((0.01005..0.01007).contains(&farthest), "{farthest}");
        assert!((2.39..2.41).contains(&(areas[767] / areas[0])), "{}", areas[767] / areas[0]);
    }
}

#[test]
fn texture_neither_smears_nor_twists_nor_mirrors() {
    for (levels, backend) in
        (1..=6).flat_map(|levels| both_backends().into_iter().map(move |backend| (levels, backend)))
    {
        let sphere = Sphere::new(levels, 1.0, &backend).unwrap();
        for triangle in &sphere.triangles {
            let [a, b, c] = triangle.map(|k| Vec2::from(sphere.uvs[k as usize]));
            assert!((b - a).perp_dot(c - a) > 0.0, "level {levels}: {a} {b} {c}");
            assert!((a.max(b).max(c) - a.min(b).min(c)).x <= 0.25);
            for [pole, p, q] in
                [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(|uv| uv[0].y % 1.0 == 0.0)
            {
                assert_eq!(pole.x, (p.x + q.x) / 2.0);
            }
        }
        assert_eq!(sphere.uvs.iter().filter(|uv| uv[1] % 1.0 == 0.0).count(), 16);
        for (&normal, &tangent) in sphere.normals.iter().zip(&sphere.tangents) {
            let (normal, tangent) = (Vec3::from(normal), Vec4::from(tangent));
            assert!(
                normal.dot(tangent.truncate()).abs() < 1e-6
                    && normal.cross(tangent.truncate()).y * tangent.w >= 0.0
            );
        }
    }
}

#[test]
fn level_7_has_196608_triangles_all_at_the_radius() {
    for backend in both_backends() {
        let sphere = Sphere::new(7, 2.5, &backend).unwrap();
        assert_eq!(sphere.triangles.len(), 196_608);
        assert!(
            sphere
                .positions
                .iter()
                .all(|&position| (Vec3::from(position).as_dvec3().length() - 2.5).abs() < 2e-7)
        );
    }
    assert!([0.0, -1.0, f32::NAN].iter().all(|&radius| Sphere::new(1, radius, &Backend::cpu()).is_err()));
}
