//! What a bake says when it is done.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use indicatif::HumanCount;
use trueground::internal::Number;
use trueground::io::{Export, ExportedFile, Sidecar};
use trueground::{Backend, Fit, Gap, Report};

use super::args::Args;
use crate::output::{self, Output, tell};

#[derive(Default)]
pub struct Tally {
    report: Report,
    samples: u64,
    elapsed: Duration,
    baked: u64,
    kept: u64,
    holes: u64,
    is_bound: bool,
    bridged: Option<[f64; 2]>,
    /// The greatest above, and below.
    gaps: [Gap; 2],
    first: Option<Sidecar>,
}

impl Tally {
    pub fn add(&mut self, file: ExportedFile) {
        self.report.absorb(file.report, 0);
        self.samples += u64::from(file.size[0]) * u64::from(file.size[1]);
        self.elapsed += file.baking_time;
        self.baked += 1;
        self.note(file.sidecar);
    }

    pub fn keep(&mut self, sidecar: Sidecar) {
        self.kept += 1;
        self.note(sidecar);
    }

    fn note(&mut self, sidecar: Sidecar) {
        let certificate = sidecar.certificate().unwrap_or_default();
        for (greatest, gap) in self.gaps.iter_mut().zip([certificate.above(), certificate.below()]) {
            *greatest = if gap.distance() > greatest.distance() { gap } else { *greatest };
        }
        self.holes += sidecar.holes().unwrap_or(0);
        self.is_bound |= certificate.is_bound();
        self.bridged = self.bridged.or(certificate.bridged_hole());
        self.first.get_or_insert(sidecar);
    }

    pub fn tell(&self, args: &Args, export: &Export, backend: &Backend) {
        let ([width, height], [dx, dz]) =
            (export.baker().size(), export.baker().spacing().map(Number::Double));
        tell(format_args!("grid      {width} x {height} samples, {dx} by {dz} apart"));
        if args.tile.is_some() {
            let [columns, rows] = export.files();
            tell(format_args!(
                "tiles     {} of {columns} x {rows} baked, {} kept from before",
                self.baked, self.kept
            ));
        }
        if let Some(levels) = export.quantizer() {
            tell(format_args!("step      {}", Number::Single(levels.scale() as f32)));
        }
        for (side, gap) in ["above", "below"].into_iter().zip(self.gaps) {
            match gap.place().map(|place| place.map(|at| Number::Double(at + 0.0))) {
                None => tell(format_args!("{side}     nowhere")),
                Some([x, z]) => tell(format_args!(
                    "{side}     by at most {}, at {x}, {z}",
                    Number::Double(gap.distance())
                )),
            }
        }
        if self.is_bound {
            tell(
                "          the source overlaps itself or is a limit surface, so these are guaranteed bounds, measured from its top surface",
            );
        }
        if self.holes > 0 {
            tell(format_args!("holes     {} samples have no ground under them", HumanCount(self.holes)));
        }
        if let Some([x, z]) = self.bridged.map(|place| place.map(|at| Number::Double(at + 0.0))) {
            tell(format_args!(
                "warning: the source has a hole between samples, as at {x}, {z}, and the result has ground there"
            ));
        }
        if export.fills_holes() {
            let rims = if args.fit() == Fit::Above { ", or that of the ground beside it" } else { "" };
            tell(format_args!(
                "holes     none; a sample with no ground gets the source's lowest height{rims}"
            ));
        }
        if self.samples > 0 {
            tell(format_args!("time      {:.2} s, apart from files", self.elapsed.as_secs_f64()));
            // A rate of samples would say nothing, since the fit and the certificate go by the source's triangles.
            output::print_account(backend, &self.report, self.samples, "samples", Duration::ZERO);
        }
        if let Some(caution) = export.caution() {
            tell(format_args!("note: {caution}"));
        }
        if self.baked + self.kept > 1 && args.target.is_some() {
            tell("note: these settings are for the first tile; each tile's own are in its sidecar");
        }
    }

    pub fn print_settings(&self, mut out: Output) -> Result<()> {
        for (name, value) in self.first.iter().flat_map(Sidecar::import_settings) {
            writeln!(out, "{name}: {value}")?;
        }
        out.finish()
    }
}
