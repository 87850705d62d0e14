//! Bakes file after file, and passes over those that are done.

mod args;
mod summary;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use args::Args;
use indicatif::ProgressBar;
use summary::Tally;
use trueground::io::{Export, ExportOptions, ExportedFile, sidecar_path};
use trueground::{Backend, Baker, Terrain};

use crate::input;
use crate::output::{self, Output};
use crate::paths::extension;
use crate::site::{Parts, Site};
use crate::usage::Usage;

/// Bakes a file, and calls back after each piece.
type Make<'a> = &'a mut dyn FnMut([u32; 2], &mut dyn FnMut()) -> trueground::Result<ExportedFile>;

impl Args {
    pub fn run(self) -> Result<()> {
        let options = ExportOptions::new(&self.output, self.target)?;
        if self.error_map.as_deref().is_some_and(|path| extension(path) != "png") {
            return Err(Usage("--error-map writes a PNG, so its name must end in .png".into()).into());
        }
        let (source, bake) = (self.terrain.open_with_source()?, self.bake());
        let Site { terrain, axes, parts } = source.site;
        let options = options.with_up(axes.up()).with_source(&source.bytes, &source.path, &source.options);
        let options = self.out_range.into_iter().fold(options, ExportOptions::with_range);
        let backend_for = |baker: &Baker| self.compute.open(baker.size().map(f64::from).iter().product());
        let Parts::Streamed(mut stream) = parts else {
            let backend = backend_for(&Baker::new(&terrain, &bake)?)?;
            let terrain = terrain.with_backend(&backend)?;
            let export = Export::new(&terrain, &bake, &options)?;
            return self.bake_all(&export, &backend, &mut |file, progress| export.file(file, progress));
        };
        let reading = output::progress(None).with_message("reading the tiles");
        let export = stream.export(&terrain, &bake, &options)?;
        drop(reading);
        let backend = backend_for(export.baker())?;
        let mut held = Terrain::new(terrain.ground().clone(), &backend)?;
        self.bake_all(&export, &backend, &mut |file, progress| {
            stream.bake(&mut held, &export, file, progress)
        })?;
        Site { terrain: held, axes, parts: Parts::Streamed(stream) }.print_account();
        Ok(())
    }

    fn bake_all(&self, export: &Export, backend: &Backend, make: Make) -> Result<()> {
        let [columns, rows] = export.files();
        let (first, count) = match self.only {
            Some([i, j]) if i >= columns || j >= rows => {
                return Err(Usage(format!(
                    "there is no tile {i},{j}; there are {columns} x {rows}, counted from 0"
                ))
                .into());
            }
            Some(only) => (only, [1, 1]),
            None => ([0, 0], [columns, rows]),
        };
        let mut files = (0..count[1]).flat_map(|j| (0..count[0]).map(move |i| [first[0] + i, first[1] + j]));
        if self.list_tiles {
            let mut out = self.create(None)?;
            files.try_for_each(|[i, j]| writeln!(out, "{i},{j}"))?;
            return out.finish();
        }

        let pieces = if self.tile.is_some() { count } else { export.baker().tiles() };
        let progress =
            output::progress(Some(u64::from(pieces[0]) * u64::from(pieces[1]))).with_message("baking");
        if let Some(folder) = self.output.parent().filter(|_| self.tile.is_some()) {
            std::fs::create_dir_all(folder).context(folder.display().to_string())?;
        }
        let mut tally = Tally::default();
        for file in files {
            // An error map may be left from another bake, and has no sidecar to say so.
            match (self.tile.is_some() && self.error_map.is_none()).then(|| export.finished(file)).flatten() {
                Some(sidecar) => {
                    tally.keep(sidecar);
                    progress.inc(1);
                }
                None => self.bake_file(export, make, file, &mut tally, &progress)?,
            }
        }
        drop(progress);
        tally.tell(self, export, backend);
        tally.print_settings(self.create(None)?)
    }

    fn bake_file(
        &self,
        export: &Export,
        make: Make,
        file: [u32; 2],
        tally: &mut Tally,
        progress: &ProgressBar,
    ) -> Result<()> {
        let path = export.path(file);
        let (sidecar_path, map_path) =
            (sidecar_path(&path), self.error_map.as_ref().map(|path| export.numbered(path, file)));
        // Find out now if one cannot be written, but leave nothing unfinished on disk while baking.
        let paths = map_path.iter().chain([&path, &sidecar_path]);
        drop(paths.map(|path| self.create(Some(path))).collect::<Result<Vec<_>>>()?);

        let baked = make(file, &mut || progress.inc(1))?;
        let put = |path: &Path, bytes: &[u8]| {
            self.create(Some(path)).and_then(|mut file| Ok(file.write_all(bytes).map(|()| file)?))
        };
        let map = map_path.zip(baked.error_map.as_ref()).map(|(path, bytes)| put(&path, bytes));
        let prj = baked
            .prj
            .as_ref()
            .zip(self.place_for_prj(&path, &baked))
            .map(|(text, path)| put(&path, text.as_bytes()));
        let files = [
            put(&path, &baked.heightmap)?,
            put(&sidecar_path, baked.sidecar.to_string().as_bytes())?.describing_the_rest(),
        ];
        Output::finish_together(map.transpose()?.into_iter().chain(prj.transpose()?).chain(files))?;
        tally.add(baked);
        Ok(())
    }

    /// Files of other kinds share a `.prj`, so one that is there is replaced only if an earlier bake has written it.
    fn place_for_prj(&self, heightmap: &Path, baked: &ExportedFile) -> Option<PathBuf> {
        let (path, text) = (heightmap.with_extension("prj"), baked.prj.as_ref()?);
        let Some(existing) = input::regular_file(&path) else { return Some(path) };
        if std::fs::read(&path).is_ok_and(|own| own == text.as_bytes()) {
            return None;
        } else if sidecar_path(heightmap).is_file() && !input::reads(&[&self.terrain.terrain], &existing) {
            return Some(path);
        }
        output::tell(format_args!("warning: {} is another file's, and is left as it is", path.display()));
        None
    }

    fn create(&self, path: Option<&Path>) -> Result<Output> {
        Output::create(path, &[&self.terrain.terrain])
    }
}
