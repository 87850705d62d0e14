//! Shaders that are made ready beforehand, and kept for the next run.

use trueground::{Backend, ErrorKind, Height, Heightfield, Job, Terrain, Verify};

use crate::common;

fn cell(backend: &Backend) -> Terrain {
    Terrain::new(Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2]).unwrap(), backend).unwrap()
}

#[test]
fn pipeline_cache_is_written_read_and_replaced_when_it_is_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("new/cache");
    for damage in [None, Some(3), Some(0), None] {
        let gpu = Backend::gpu().ok().filter(|gpu| gpu.to_string().contains("Vulkan"));
        let Some(gpu) = gpu else { return common::skip("an adapter on Vulkan") };
        let terrain = cell(&gpu.with_pipeline_cache(&cache).unwrap().with_verify(Verify::Full));
        terrain.warm_up(&[Job::Heights, Job::Motion]).unwrap();

        let files = Vec::from_iter(std::fs::read_dir(&cache).unwrap().map(|file| file.unwrap().path()));
        let bytes = std::fs::read(&files[0]).unwrap();
        assert!(files.len() == 1 && bytes.len() > 32, "{files:?}");
        damage.into_iter().for_each(|length| std::fs::write(&files[0], &bytes[..length * 10]).unwrap());
        let mut heights = [Height::default()];
        terrain.heights(&[[0.5, 0.5]], &mut heights).unwrap();
        assert_eq!(heights[0].get(), Ok(2.0));

        let error = terrain.backend().clone().with_pipeline_cache(&files[0]).unwrap_err();
        assert!(error.kind() == ErrorKind::Io && error.to_string().contains("cannot be made"), "{error}");
    }
}
