//! A world under passes, and in the caller's own shader.

use trueground::Height;
use trueground::wgpu_31::{Count, Items, Pass};
use trueground::wgsl::{Library, WorldPacker};

use super::*;
use crate::frame::OWN;
use crate::own_shader::{WORDS, map};

/// Tiles stream along x, and a platform goes with them.
fn stream(terrain: &mut Terrain, parts: &mut Vec<PartId>, turn: i32) {
    if turn == 0 {
        parts.push(terrain.add_part(Part::new(&slab([20.0, 1.0, 20.0])).with_layers(2)).unwrap());
    }
    parts.push(terrain.add_part(tile([100 * turn, 0], [101; 2])).unwrap());
    if parts.len() > 4 {
        terrain.remove_part(parts.remove(1)).unwrap();
    }
    terrain.move_parts(&[(parts[0], turned([100.0 * f64::from(turn), 9.0, 50.0], turn.into()))]).unwrap();
}

#[test]
fn a_recorded_pass_sees_the_world_as_it_is_at_the_submit_and_asks_the_layers_that_it_is_given() {
    let Some(own) = &*OWN else { return };
    let (mut terrain, mut parts) = (empty(&own.backend), Vec::new());
    let points = Vec::from_iter((0..1300).map(|k| [k as f32, 50.3]));
    let (asked, answered) = (own.buffer(&points), own.buffer(&vec![0u32; points.len()]));
    let mut pass = Pass::heights(&terrain, Items::new(&asked), Items::new(&answered)).unwrap();
    for turn in 0..12 {
        let layers = [3, 1][turn as usize % 2];
        own.submit(|encoder| {
            pass.record(&terrain.on_layers(layers), encoder, Count::All).unwrap();
            stream(&mut terrain, &mut parts, turn);
        });
        let expected = Vec::from_iter(points.iter().map(|&point| terrain.on_layers(layers).height(point)));
        assert_eq!(expected[100 * turn as usize].get() == Ok(9.0), layers == 3);
        assert!(own.read::<Height>(Items::new(&answered)) == expected, "turn {turn}");
    }
    assert_eq!(own.checked(&terrain.on_layers(2), pass, Count::All), 1300);
}

#[test]
fn packed_words_follow_a_streamed_world_in_the_same_room() {
    let Some(own) = &*OWN else { return };
    let (mut terrain, mut parts, mut packer) = (empty(&Backend::cpu()), Vec::new(), WorldPacker::new());
    (0..3).for_each(|turn| stream(&mut terrain, &mut parts, turn));
    let mut words = packer.pack(&terrain).unwrap();
    let tight = words.len();
    words.resize(2 * tight, 0);
    for turn in 3..40 {
        stream(&mut terrain, &mut parts, turn);
        assert!(
            packer.repack(&terrain, words.len(), |at, run| words[at..][..run.len()].copy_from_slice(run))
        );
    }
    let mut written = 0;
    terrain.move_parts(&[(parts[0], turned([3850.0, 9.0, 50.0], 1.0))]).unwrap();
    assert!(packer.repack(&terrain, words.len(), |at, run| {
        words[at..][..run.len()].copy_from_slice(run);
        written += run.len();
    }));
    assert!(written < 300, "{written}");

    let trueground::Ground::World(world) = terrain.ground() else { panic!("it is a world") };
    let (mut random, numbers) = (Random(1), world.triangle_numbers());
    let item = |k: u32| {
        [
            3700.0 + 320.0 * random.unit(),
            0.0,
            100.0 * random.unit(),
            if k < 20 { k } else { random.below(numbers + 99) } as f32,
        ]
    };
    let items = Vec::from_iter((0..1024).map(item));
    let source = Library::world().source()
        + WORDS
        + "fn on_layers(layers: u32, at: vec2<f32>) -> f32 { trueground_layers = layers; return trueground_height(at).height; }";
    let expression = "vec4(trueground_vertex(3u * u32(item.w) + 1u), on_layers(1u + index % 3u, item.xz))";
    for (index, (found, [x, _, z, number])) in
        (0..).zip(map(own, source, &words, &items, expression).into_iter().zip(items))
    {
        let corner = terrain.ground().triangle(number as u32).unwrap_or_default()[1];
        let height = terrain.on_layers(1 + index % 3).height([x, z]).get().unwrap_or(0.0);
        assert_eq!(found, [corner[0], corner[1], corner[2], height], "{index}");
    }
    (40..50).for_each(|turn| _ = terrain.add_part(tile([100 * turn, 0], [101; 2])).unwrap());
    assert!(!packer.repack(&terrain, words.len(), |_, _| panic!("nothing fits")));
}
