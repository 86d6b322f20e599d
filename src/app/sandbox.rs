//! All that the window holds.

use std::path::PathBuf;
use std::time::Instant;

use super::Launch;
use super::building::History;
use super::cast::Workshop;
use super::check::Lockstep;
use super::files::Desk;
use super::hands::Hands;
use super::player::Player;
use crate::error::Result;
use crate::export::Output;
use crate::render::Renderer;
use crate::scene::edit::Thing;

pub struct Sandbox {
    pub player: Player,
    pub hands: Hands,
    pub selection: Option<Thing>,
    pub history: History,
    pub desk: Desk,
    pub lockstep: Option<Lockstep>,
    /// Good news, and when it came.
    pub toast: Option<(String, Instant)>,
    pub has_quit: bool,
    record: Option<PathBuf>,
}

impl Sandbox {
    pub fn new(Launch { model, path, backend, adapters, record, replays }: Launch, renderer: Renderer) -> Result<Self> {
        let mut player =
            Player::new(model, backend, Workshop { renderer, adapters, records: record.is_some(), runs: 0 })?;
        super::files::take_any_recording(&mut player, &path, backend, replays)?;
        Ok(Self {
            desk: Desk::new(&path, &player.scene),
            player,
            hands: Hands::default(),
            selection: None,
            history: History::default(),
            lockstep: None,
            toast: None,
            has_quit: false,
            record,
        })
    }

    pub fn say(&mut self, news: impl Into<String>) {
        self.toast = Some((news.into(), Instant::now()));
    }

    /// The power of ten of metres that suits the scene, which the tools are sized by.
    pub fn unit(&self) -> f64 {
        10_f64.powf((self.player.focus().size().length() / 3.0).log10().round())
    }

    /// Call as the window closes, for whatever reason.
    pub fn close(mut self, warn: fn(&[String])) -> Result<()> {
        if !self.has_quit && self.has_unsaved_edits() {
            let rescued = self.rescue_edits().map(|path| format!("your unsaved edits are in {}", path.display()));
            warn(&[rescued.unwrap_or_else(|error| format!("your unsaved edits are lost: {error}"))]);
        }
        self.desk.export.take().into_iter().for_each(|export| export.job.stop());
        let Some(path) = self.record else { return Ok(()) };
        let archive = self.player.archive().or_else(|_| self.player.entries[0].timeline.archive(None))?;
        Output::create(&path)?.finish_with(|out| archive.write(out))
    }
}
