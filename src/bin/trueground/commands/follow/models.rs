//! The flags that choose a model and set it up.

use anyhow::Result;
use clap::ValueEnum;
use trueground::follow::{Aircraft, Boat, Bodies, Camera, Car, Chase, ChaseCameras, Walker};

use super::plot::Guides;
use super::rider::{Body, Chased, Raised, Reach};
use crate::options::finite;
use crate::usage::Usage;

/// An aircraft's, in seconds.
const LOOK_AHEAD: f32 = 60.0;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Camera,
    Chase,
    Walker,
    Car,
    Boat,
    Aircraft,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model", allow_negative_numbers = true)]
pub struct ModelArgs {
    /// What moves; `chase` is the camera behind a subject that takes the path
    #[arg(long, value_name = "M", ignore_case = true)]
    model: Kind,
    /// Height kept above the ground by the eye, feet, belly, keel or aircraft [default: camera 1.7, chase 0.25, walker
    /// 0, car a twelfth of its wheelbase, boat 0, aircraft 50]
    #[arg(long, value_name = "H", value_parser = finite::<f32>)]
    clearance: Option<f32>,
    /// Camera: the eye's height when it does not lag. Chase: the height looked at [default: the clearance; a quarter of
    /// the boom]
    #[arg(long, value_name = "H", value_parser = finite::<f32>)]
    eye_height: Option<f32>,
    /// Camera, chase: seconds to make up 63% of a change [default: 0; 0.4]
    #[arg(long, value_name = "SECONDS", value_parser = finite::<f32>)]
    smoothing: Option<f32>,
    /// Chase: seconds by which it trails its subject, on a spring that takes up bumps; try 0.2 [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = finite::<f32>)]
    aim_smoothing: Option<f32>,
    /// Camera: from the eye to a corner of the near plane. Walker: kept from walls [default: a sixteenth of the eye
    /// height; a sixth of the height]
    #[arg(long, value_name = "R", value_parser = finite::<f32>)]
    radius: Option<f32>,
    /// Chase: distance from the subject [default: 6, or 4 clearances if that is more]
    #[arg(long, value_name = "L", value_parser = finite::<f32>)]
    boom: Option<f32>,
    /// Walker: its height [default: 1.8]
    #[arg(long, value_name = "H", value_parser = finite::<f32>)]
    height: Option<f32>,
    /// Walker: the highest step, up or down [default: a quarter of its height]
    #[arg(long, value_name = "S", value_parser = finite::<f32>)]
    step: Option<f32>,
    /// Walker: the steepest slope that it climbs [default: 45]
    #[arg(long, value_name = "DEGREES", value_parser = slope)]
    slope_limit: Option<f32>,
    /// Car: between its axles [default: 2.7]
    #[arg(long, value_name = "L", value_parser = finite::<f32>)]
    wheelbase: Option<f32>,
    /// Car: between its left and right wheels [default: 1.6]
    #[arg(long, value_name = "W", value_parser = finite::<f32>)]
    track: Option<f32>,
    /// Car: how far a wheel moves from rest [default: a twenty-fourth of the wheelbase]
    #[arg(long, value_name = "H", value_parser = finite::<f32>)]
    travel: Option<f32>,
    /// Car: the springs' natural frequency [default: 1.5]
    #[arg(long, value_name = "HZ", value_parser = finite::<f32>)]
    stiffness: Option<f32>,
    /// Boat: the height of the water [default: 0]
    #[arg(long, value_name = "Y", value_parser = finite::<f32>)]
    water_level: Option<f32>,
    /// Boat: the keel's depth [default: 0.5]
    #[arg(long, visible_alias = "draft", value_name = "D", value_parser = finite::<f32>)]
    draught: Option<f32>,
    /// Boat: its length, of which its width is 0.4 [default: 4]
    #[arg(long, value_name = "L", value_parser = finite::<f32>)]
    length: Option<f32>,
    /// Aircraft: the most that it climbs in a second [default: 15]
    #[arg(long, value_name = "RATE", value_parser = finite::<f32>)]
    climb: Option<f32>,
    /// Aircraft: the most that it descends in a second [default: 10]
    #[arg(long, value_name = "RATE", value_parser = finite::<f32>)]
    descent: Option<f32>,
    /// Aircraft, chase: how far ahead it looks; for a chase, try 0.8 [default: 60; 0]
    #[arg(long, value_name = "SECONDS", value_parser = finite::<f32>)]
    look_ahead: Option<f32>,
}

impl ModelArgs {
    pub fn name(&self) -> String {
        self.model.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn guides(&self) -> Guides {
        let (is_boat, [water_level, draught]) = (self.model == Kind::Boat, self.waterline());
        Guides {
            clearance: self.clearance.or(self.default_clearance()),
            water_level: is_boat.then_some(water_level),
            draught: if is_boat { draught } else { 0.0 },
        }
    }

    fn waterline(&self) -> [f32; 2] {
        [self.water_level.unwrap_or(0.0), self.draught.unwrap_or(0.5)]
    }

    fn default_clearance(&self) -> Option<f32> {
        match self.model {
            Kind::Camera => Some(self.eye_height.map_or(1.7, |eye| eye / 2.0)),
            Kind::Chase => Some(0.25),
            Kind::Aircraft => Some(50.0),
            Kind::Walker | Kind::Boat => Some(0.0),
            Kind::Car => None,
        }
    }

    /// Twice all its sizes together, and more than any has by default.
    pub fn reach(&self) -> Reach {
        let Self { eye_height, radius, boom, height, wheelbase, track, length, .. } = *self;
        let (is_chase, is_aircraft) = (self.model == Kind::Chase, self.model == Kind::Aircraft);
        let boom_by_clearance = self.clearance.filter(|_| is_chase).map(|clearance| 4.0 * clearance);
        let clearance = self.clearance.filter(|_| !is_aircraft);
        let sizes =
            [clearance, eye_height, radius, boom.or(boom_by_clearance), height, wheelbase, track, length];
        Reach {
            around: 2.0 * sizes.into_iter().flatten().map(f64::from).fold(8.0, |sum, size| sum + size),
            seconds_ahead: self.look_ahead.or(is_aircraft.then_some(LOOK_AHEAD)).unwrap_or(0.0).into(),
        }
    }

    pub fn body(&self) -> Result<Box<dyn Body>, Usage> {
        self.warn_of_unused_flags();
        if self.clearance.is_some_and(|clearance| clearance < 0.0) {
            return Err(Usage("--clearance cannot be negative".into()));
        }
        self.build().map_err(|error| Usage(error.to_string()))
    }

    fn build(&self) -> trueground::Result<Box<dyn Body>> {
        let (clearance, [water_level, draught]) = (self.guides().clearance.unwrap_or(0.0), self.waterline());
        Ok(match self.model {
            Kind::Camera => {
                let camera = Camera::new(self.eye_height.unwrap_or(clearance)).with_clearance(clearance);
                let camera = camera.with_smoothing(self.smoothing.unwrap_or(0.0));
                Box::new(Bodies::new(camera.given(self.radius, Camera::with_near_radius))?)
            }
            Kind::Chase => {
                let boom = self.boom.unwrap_or((4.0 * clearance).max(6.0));
                let aim_height = self.eye_height.unwrap_or(boom / 4.0);
                let chase = Chase::new(boom).with_near_radius(clearance).with_aim_height(aim_height);
                let chase = chase
                    .given(self.smoothing, Chase::with_smoothing)
                    .given(self.aim_smoothing, Chase::with_aim_smoothing);
                let cameras = ChaseCameras::new(chase.given(self.look_ahead, Chase::with_look_ahead))?;
                Box::new(Chased::new(cameras, aim_height)?)
            }
            Kind::Walker => {
                let walker = (self.height.map_or(Walker::default(), Walker::new))
                    .given(self.radius, Walker::with_radius)
                    .given(self.step, Walker::with_step)
                    .given(self.slope_limit, Walker::with_slope_limit);
                Box::new(Raised { walker: Bodies::new(walker)?, clearance })
            }
            Kind::Car => Box::new(Bodies::new(
                Car::new(self.wheelbase.unwrap_or(2.7), self.track.unwrap_or(1.6))
                    .given(self.clearance, Car::with_clearance)
                    .given(self.travel, Car::with_travel)
                    .given(self.stiffness, Car::with_stiffness),
            )?),
            Kind::Boat => Box::new(Bodies::new(
                Boat::new(water_level, draught)
                    .with_clearance(clearance)
                    .given(self.length, |boat, length| boat.with_hull(length, 0.4 * length)),
            )?),
            Kind::Aircraft => Box::new(Bodies::new(
                Aircraft::new(clearance)
                    .given(self.climb, Aircraft::with_climb)
                    .given(self.descent, Aircraft::with_descent)
                    .with_look_ahead(self.look_ahead.unwrap_or(LOOK_AHEAD)),
            )?),
        })
    }

    /// Not an error, so that one line of flags can run every model.
    fn warn_of_unused_flags(&self) {
        let flags: [(_, _, &[Kind]); 18] = [
            ("--eye-height", self.eye_height, &[Kind::Camera, Kind::Chase]),
            ("--smoothing", self.smoothing, &[Kind::Camera, Kind::Chase]),
            ("--aim-smoothing", self.aim_smoothing, &[Kind::Chase]),
            ("--radius", self.radius, &[Kind::Camera, Kind::Walker]),
            ("--boom", self.boom, &[Kind::Chase]),
            ("--height", self.height, &[Kind::Walker]),
            ("--step", self.step, &[Kind::Walker]),
            ("--slope-limit", self.slope_limit, &[Kind::Walker]),
            ("--wheelbase", self.wheelbase, &[Kind::Car]),
            ("--track", self.track, &[Kind::Car]),
            ("--travel", self.travel, &[Kind::Car]),
            ("--stiffness", self.stiffness, &[Kind::Car]),
            ("--water-level", self.water_level, &[Kind::Boat]),
            ("--draught", self.draught, &[Kind::Boat]),
            ("--length", self.length, &[Kind::Boat]),
            ("--climb", self.climb, &[Kind::Aircraft]),
            ("--descent", self.descent, &[Kind::Aircraft]),
            ("--look-ahead", self.look_ahead, &[Kind::Aircraft, Kind::Chase]),
        ];
        for (flag, value, kinds) in flags {
            if value.is_some() && !kinds.contains(&self.model) {
                crate::output::tell(format_args!("warning: {flag} does nothing for --model {}", self.name()));
            }
        }
    }
}

trait Given: Sized {
    /// Applies a setting if its flag was given, and so leaves the defaults to the library.
    fn given(self, value: Option<f32>, with: impl Fn(Self, f32) -> Self) -> Self {
        value.into_iter().fold(self, with)
    }
}

impl<T> Given for T {}

fn slope(text: &str) -> Result<f32, String> {
    let degrees = Some(finite::<f32>(text)?).filter(|degrees| (0.0..=89.0).contains(degrees));
    degrees.map(f32::to_radians).ok_or_else(|| "a slope limit is from 0 to 89 degrees".into())
}
