//! The `trueground` command. Each subcommand parses, calls the library and prints.

pub(crate) mod apart;
pub(crate) mod bounds;
pub(crate) mod commands;
pub(crate) mod failure;
pub(crate) mod input;
#[cfg(unix)]
pub(crate) mod memory;
pub(crate) mod model_file;
pub(crate) mod options;
pub(crate) mod output;
pub(crate) mod paths;
pub(crate) mod points;
pub(crate) mod site;
pub(crate) mod table;
pub(crate) mod usage;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

/// Where is the ground? Triangle-exact heights in bulk, with the same bits from GPU and CPU.
#[derive(Parser)]
#[command(
    name = "trueground",
    version,
    after_help = "Exit codes: 0 done, 1 bad input or I/O, 2 usage, 3 verification failed."
)]
pub(crate) enum Command {
    Info(commands::info::Args),
    Height(commands::height::Args),
    Clamp(commands::clamp::Args),
    Cast(commands::cast::Args),
    Mesh(commands::mesh::Args),
    Subdivide(commands::subdivide::Args),
    Evaluate(commands::evaluate::Args),
    Sphere(commands::sphere::Args),
    Follow(commands::follow::Args),
    Bake(commands::bake::Args),
    Doctor(commands::doctor::Args),
    Verify(commands::verify::Args),
    Bench(commands::bench::Args),
    Report(commands::report::Args),
    Completions(commands::completions::Args),
}

#[allow(dead_code, reason = "the Python package compiles this file as a module")]
fn main() -> ExitCode {
    run(std::env::args_os(), &[]).into()
}

/// Returns the exit code. `relaunch` is what the running program must be given to become this command again.
pub fn run(arguments: impl IntoIterator<Item = OsString>, relaunch: &'static [&'static str]) -> u8 {
    if apart::serve() {
        return 0;
    }
    apart::RELAUNCH.get_or_init(|| relaunch);
    output::clean_up_at_termination();
    let result = match Command::parse_from(arguments) {
        Command::Info(args) => args.run(),
        Command::Height(args) => args.run(),
        Command::Clamp(args) => args.run(),
        Command::Cast(args) => args.run(),
        Command::Mesh(args) => args.run(),
        Command::Subdivide(args) => args.run(),
        Command::Evaluate(args) => args.run(),
        Command::Sphere(args) => args.run(),
        Command::Follow(args) => args.run(),
        Command::Bake(args) => args.run(),
        Command::Doctor(args) => args.run(),
        Command::Verify(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Completions(args) => args.run(),
    };
    match result {
        Err(error) if !output::is_closed_pipe(&error) => {
            output::tell(format_args!("error: {}", failure::message(&error)));
            failure::exit_code(&error)
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn flags_are_consistent() {
        Command::command().debug_assert();
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        for command in Command::command().get_subcommands() {
            let (name, help) = (command.get_name(), command.get_after_help().unwrap().to_string());
            let examples: Vec<_> = help.lines().skip(1).collect();
            assert!(help.starts_with("Example") && !examples.is_empty(), "{name}");
            for example in examples {
                let words: Vec<_> = example.split_whitespace().take_while(|&word| word != ">").collect();
                assert_eq!(words[..2], ["trueground", name]);
                Command::try_parse_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
            }
        }
    }

    #[test]
    fn disagreement_exits_with_3() {
        assert_eq!(
            failure::exit_code(&anyhow::Error::from(failure::Disagreement(String::new())).context("here")),
            3
        );
    }
}
