//! Writes video, by piping pictures to ffmpeg.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::Output;
use super::file::{Draft, refusal};
use crate::error::{Error, Result};
use crate::render::Picture;
use crate::text::cause;

/// The rate of a video that has only one frame.
const LONE_RATE: f64 = 30.0;
/// H.264 with subsampled colour, which every player takes, needs even sides. An odd one gains a black row or column.
const FILTER: &str = "scale=out_color_matrix=bt709,pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p";
const TAGS: [&str; 6] = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"];

/// An MP4 being written. Its frame rate is that of its first two pictures, and later ones are repeated or left out to
/// keep to it.
pub struct Video {
    /// It comes before `draft`, so that ffmpeg has ended before the draft is deleted.
    encoder: Option<Encoder>,
    draft: Draft,
    path: PathBuf,
    /// The first picture's time in seconds, and the latest picture.
    pictures: Option<(f64, Picture)>,
}

struct Encoder {
    ffmpeg: Child,
    rate: f64,
    frames: u64,
}

impl Drop for Encoder {
    fn drop(&mut self) {
        _ = self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait());
    }
}

fn cannot_run(path: &Path, error: &std::io::Error) -> Error {
    let fix = "install it and put it on your PATH, or write a .gif";
    refusal(path, &format!("video needs the program ffmpeg, which cannot be run: {}; {fix}", cause(error)))
}

impl Video {
    /// Fails at once if there is no ffmpeg.
    pub fn new(output: Output, path: &Path) -> Result<Self> {
        Command::new("ffmpeg").arg("-version").output().map_err(|error| cannot_run(path, &error))?;
        Ok(Self { encoder: None, draft: output.close()?, path: path.into(), pictures: None })
    }

    pub fn add(&mut self, picture: Picture, time: f64) -> Result<()> {
        let start = self.pictures.as_ref().map_or(time, |(start, _)| *start);
        if time > start {
            let rate = self.encoder.as_ref().map_or(1.0 / (time - start), |encoder| encoder.rate);
            self.show_latest(rate, ((time - start) * rate).round() as u64)?;
        }
        self.pictures = Some((start, picture));
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let (rate, frames) = self.encoder.as_ref().map_or((LONE_RATE, 0), |encoder| (encoder.rate, encoder.frames));
        self.show_latest(rate, frames + 1)?;
        let Some(encoder) = self.encoder.take() else { return Ok(()) };
        encoder.end().map_err(|why| refusal(&self.path, &why))?;
        self.draft.publish()
    }

    /// Writes the latest picture until the video has this many frames.
    fn show_latest(&mut self, rate: f64, frames: u64) -> Result<()> {
        let Some((_, picture)) = &self.pictures else { return Ok(()) };
        let start = || Encoder::start(picture.size, rate, self.draft.location());
        let mut encoder = self.encoder.take().map_or_else(start, Ok).map_err(|error| cannot_run(&self.path, &error))?;
        let pipe = encoder.ffmpeg.stdin.as_mut().expect("it was piped");
        if let Err(error) = (encoder.frames..frames).try_for_each(|_| pipe.write_all(picture.pixels.as_flattened())) {
            return Err(refusal(&self.path, &encoder.end().err().unwrap_or_else(|| cause(&error))));
        }
        encoder.frames = encoder.frames.max(frames);
        self.encoder = Some(encoder);
        Ok(())
    }
}

impl Encoder {
    fn start([width, height]: [u32; 2], rate: f64, target: &Path) -> std::io::Result<Self> {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb24"]);
        ffmpeg.args(["-video_size", &format!("{width}x{height}"), "-framerate", &format!("{rate:.6}"), "-i", "-"]);
        ffmpeg.args(["-vf", FILTER, "-crf", "18", "-movflags", "+faststart", "-f", "mp4"]).args(TAGS);
        // ffmpeg would take a relative name with a colon in it for a protocol.
        ffmpeg.arg(std::path::absolute(target)?);
        let ffmpeg = ffmpeg.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        Ok(Self { ffmpeg, rate, frames: 0 })
    }

    /// Waits for ffmpeg to finish the file. The error is the first thing that it said.
    fn end(mut self) -> Result<(), String> {
        self.ffmpeg.stdin = None;
        let mut said = String::new();
        _ = self.ffmpeg.stderr.as_mut().expect("it was piped").read_to_string(&mut said);
        match self.ffmpeg.wait() {
            Ok(status) if status.success() => Ok(()),
            _ => Err(format!("ffmpeg failed: {}", said.lines().next().unwrap_or("it gave no reason"))),
        }
    }
}
