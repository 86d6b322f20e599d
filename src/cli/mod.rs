//! The command line: parses the arguments and runs a command. Most commands have a module of their own.

mod bench;
mod check;
mod compare;
mod console;
mod converge;
mod interrupt;
mod list;
mod options;
mod render;
mod replay;
mod report;
mod run;
mod table;
mod window;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Error, Result};
use crate::io::scene::built_in;
use crate::text::likely_meant;

const AFTER_HELP: &str = "With no command, opens SCENE in the window.\n\n\
    Exit status: 0 done; 1 a comparison failed or the simulation blew up; 2 bad input or a failed write; \
    3 no usable adapter or display; 130 interrupted.";

const WAY_OUT: &str = " (--adapter chooses another GPU, and `muslin run --backend cpu` needs none)";
/// The exit status when there is no usable adapter or display.
const NO_DEVICE: u8 = 3;

/// A GPU sandbox for particles and cloth
#[derive(Parser)]
#[command(name = "muslin", version, args_conflicts_with_subcommands = true, after_help = AFTER_HELP, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Window,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate with no window
    Run(run::Run),
    /// Check the other backends against the reference
    Compare(compare::Compare),
    /// Time steps
    Bench(bench::Bench),
    /// Halve the step again and again, and report each integrator's error, order and cost
    Converge(converge::Converge),
    /// Draw a picture or an animation with no window
    Render(render::Render),
    /// Play back what `muslin SCENE --record FILE` recorded
    Replay(replay::Replay),
    /// Load a scene or a mesh, and report what is in it
    Check(check::Check),
    /// List the built-in scenes, or print one's file
    Scenes {
        /// Print this scene's file, to start one of your own from
        name: Option<String>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// List the GPUs
    Adapters {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print a JSON Schema of scene files, for an editor
    Schema,
    /// Print a script that completes commands and options in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// Runs the `muslin` command, and returns its exit status.
pub fn main() -> ExitCode {
    interrupt::catch();
    crate::compute::device::hush_guarded_panics();
    let status = Arguments::try_parse().map_or_else(answer, execute).unwrap_or_else(|error| {
        // The library does not know the command's options, so the hint that names them is added here.
        let way_out = if matches!(error, Error::Device(_)) { WAY_OUT } else { "" };
        console::say(format!("error: {error}{way_out}"));
        ExitCode::from(match error {
            Error::BlowUp { .. } => 1,
            Error::Input(_) | Error::Key(_) | Error::Output(_) => 2,
            Error::Device(_) => NO_DEVICE,
            Error::Interrupted => interrupt::STATUS,
        })
    });
    interrupt::obey_any_signal();
    status
}

/// Prints the help or the version, or says what is wrong with the arguments.
fn answer(reply: clap::Error) -> Result<ExitCode> {
    if !reply.use_stderr() {
        return reply.print().map(|()| ExitCode::SUCCESS).map_err(console::unprinted);
    }
    // Clap takes a misspelt command for the window's scene, and blames whatever follows it.
    let first = std::env::args_os().nth(1).unwrap_or_default();
    let root = Arguments::command();
    let typed = first.to_string_lossy();
    let commands = Vec::from_iter(root.get_subcommands().map(clap::Command::get_name));
    let is_scene = typed.starts_with('-') || built_in(&typed).is_ok() || Path::new(&first).exists();
    if let Some(meant) = likely_meant(&typed, &commands).filter(|&meant| meant != typed && !is_scene) {
        return Err(Error::Input(format!("there is no command `{typed}`; did you mean `{meant}`?")));
    }
    reply.exit()
}

fn execute(arguments: Arguments) -> Result<ExitCode> {
    match arguments.command {
        None => return arguments.window.execute(),
        Some(Command::Run(run)) => run.execute(),
        Some(Command::Compare(compare)) => return compare.execute(),
        Some(Command::Bench(bench)) => return bench.execute(),
        Some(Command::Converge(converge)) => converge.execute(),
        Some(Command::Render(render)) => render.execute(),
        Some(Command::Replay(replay)) => replay.execute(),
        Some(Command::Check(check)) => check.execute(),
        Some(Command::Scenes { name: None, json }) => list::scenes(json),
        Some(Command::Scenes { name: Some(name), json }) => list::scene_file(&name, json),
        Some(Command::Adapters { json }) => list::adapters(json),
        Some(Command::Schema) => console::print_json(&crate::io::scene::schema()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "muslin", &mut script);
            console::print(String::from_utf8_lossy(&script))
        }
    }
    .map(|()| ExitCode::SUCCESS)
}
