//! What is drawn flat over the viewport: trails, marks, and the key to the colours.

use std::collections::HashSet;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, vec2};
use glam::DVec3;

use crate::app::playback::{Player, Run, Trail};
use crate::app::theme;
use crate::app::viewport::Pane;
use crate::error::Error;
use crate::render::{Overlay, ramp};
use crate::scene::Integrator;
use crate::scene::lab::Marks;
use crate::text::{counted, duration};

/// A trail fades out in this many pieces.
const FADES: usize = 12;
const MOST_MARKS: usize = 240;

struct Canvas {
    painter: Painter,
    pane: Pane,
}

pub fn show(painter: Painter, pane: Pane, player: &Player) {
    let canvas = Canvas { painter, pane };
    let lab = &player.scene.description.lab;

    if let Some(exact) = player.exact_trail().filter(|_| lab.exact) {
        let mut offsets: Vec<DVec3> = player.runs.iter().map(|run| run.appearance.offset).collect();
        offsets.dedup();
        let leader = player.leader();
        let drawn_at = leader.session.time() - (1.0 - leader.blend) * leader.session.step_state.settings.dt;
        for offset in offsets {
            for (nth, body) in exact.bodies().enumerate() {
                canvas.line(&recent(exact, nth, lab.trail, offset), Stroke::new(5.0, theme::GHOST));
                if let Some(at) = exact.position_at(nth, drawn_at.max(0.0)) {
                    canvas.ring(at + offset, player.built.bodies[body].contact.radius);
                }
            }
        }
    }
    let in_pane = || player.runs.iter().filter(|run| player.twin.is_none() || run.appearance.number == pane.number);
    for run in in_pane() {
        trails(&canvas, run, lab.trail, lab.marks);
    }
    if player.view.shows_crossings() {
        crossings(&canvas, in_pane().filter(|run| run.blow_up.is_none() && !player.hides(run)));
    }
    if player.runs[0].variant.is_some() {
        key(&canvas, player);
    }
    if let Some(twin) = &player.twin {
        let run = &player.runs[pane.number];
        let cost = run.step.seconds.map_or(String::new(), |seconds| format!("  ·  {} a step", duration(seconds)));
        let label = twin.label(&run.settings) + if run.blow_up.is_some() { ", which blew up" } else { &cost };
        canvas.pane.chip(&canvas.painter, Align2::LEFT_BOTTOM, &label, theme::TEXT);
    }
    legend(&canvas, player);
}

fn recent(trail: &Trail, nth: usize, seconds: f64, offset: DVec3) -> Vec<DVec3> {
    let since = trail.points.back().map_or(0.0, |(time, _)| time - seconds);
    let points = trail.points.iter().filter(|(time, _)| *time >= since);
    points.map(|(_, waypoints)| waypoints[nth].position + offset).collect()
}

fn trails(canvas: &Canvas, run: &Run, seconds: f64, marks: Marks) {
    let (Some(trail), offset) = (&run.trail, run.appearance.offset) else { return };
    for (nth, body) in trail.bodies().enumerate() {
        let color = theme::paint(run.appearance.tint.unwrap_or(run.session.model().bodies[body].color));
        let mut points = recent(trail, nth, seconds, offset);
        // The last step is ahead of the picture.
        let head = trail.drawn(nth, run.session.time(), run.blend);
        points.pop_if(|_| head.is_some());
        let corners = points.len();
        points.extend(head.map(|point| point + offset));
        for fade in 0..FADES {
            let [start, end] = [fade, fade + 1].map(|fade| points.len().saturating_sub(1) * fade / FADES);
            let color = color.gamma_multiply(0.35 + 0.65 * (fade + 1) as f32 / FADES as f32);
            canvas.line(points.get(start..=end).unwrap_or_default(), Stroke::new(1.6, color));
        }
        if marks == Marks::Steps {
            points[corners.saturating_sub(MOST_MARKS)..corners].iter().for_each(|&point| canvas.dot(point, color));
        }
    }
    // The marks are faint, so that two frames in one place show as one brighter mark.
    let frames = run.frames.iter().rev().take(if marks == Marks::Frames { MOST_MARKS } else { 0 });
    frames
        .filter_map(|frame| run.drawn_in(frame))
        .for_each(|point| canvas.dot(point + offset, theme::of_run(run).gamma_multiply(0.75)));
}

/// Marks each crossing, hidden by cloth or not, and gives their number.
fn crossings<'a>(Canvas { painter, pane }: &Canvas, runs: impl Iterator<Item = &'a Run>) {
    let mut counts = Vec::new();
    // Marks that would cover each other are drawn once, so that a million cost no more than a screenful.
    let mut marked = HashSet::new();
    for run in runs {
        let Some(found) = &run.crossings.found else { continue };
        counts.push(found.len());
        let places = found.iter().filter_map(|each| pane.project(DVec3::from(each.position) + run.appearance.offset));
        for at in places.filter(|&at| pane.rect.contains(at) && marked.insert([at.x, at.y].map(|x| (x / 4.0) as i32))) {
            painter.circle(at, 3.0, theme::MARK, Stroke::new(1.0, Color32::WHITE));
        }
    }
    let (text, color) = match counts.into_iter().reduce(|sum, count| sum + count) {
        None => ("Counting crossings…".into(), theme::FAINT),
        Some(0) => ("No crossings".into(), theme::SUCCESS),
        Some(count) => (counted(count, "crossing", "crossings"), theme::ERROR),
    };
    pane.chip(painter, Align2::CENTER_BOTTOM, &text, color);
}

fn key(canvas: &Canvas, player: &Player) {
    let painter = &canvas.painter;
    // In a narrow pane, notes would cover the scene.
    let has_notes = canvas.pane.rect.width() > 600.0;
    let describe = |run: &Run| match (&run.blow_up, run.integrators().as_slice()) {
        (Some(Error::BlowUp { step, .. }), _) => (format!("blew up at step {step}"), theme::ERROR),
        _ if player.hides(run) => ("is blowing up, and hidden".into(), theme::ERROR),
        (_, [integrator]) if has_notes && run.name == integrator.name() => (order_and_cost(*integrator), theme::FAINT),
        _ => (String::new(), theme::FAINT),
    };
    let text = |text: &str, size: f32, color| painter.layout_no_wrap(text.into(), FontId::proportional(size), color);
    let row = |color, name: &str, (note, tone): (String, _)| (color, text(name, 13.5, color), text(&note, 12.0, tone));
    let mut rows = Vec::from_iter(player.runs.iter().map(|run| row(theme::of_run(run), &run.name, describe(run))));
    if player.exact.is_some() {
        let note = if has_notes { "RK4 in f64, with far shorter steps" } else { "" };
        rows.push(row(Color32::from_gray(150), "exact", (note.into(), theme::FAINT)));
    }
    let name_width = rows.iter().map(|row| row.1.size().x).fold(0.0, f32::max);
    let note_width = rows.iter().map(|row| row.2.size().x).fold(0.0, f32::max);

    let size =
        vec2(name_width + note_width + if note_width > 0.0 { 48.0 } else { 38.0 }, 19.0 * rows.len() as f32 + 12.0);
    let corner = canvas.pane.rect.right_top() + vec2(-12.0 - size.x, 10.0);
    painter.rect_filled(Rect::from_min_size(corner, size), 6, theme::PANEL.gamma_multiply(0.8));
    for (nth, (color, name, note)) in rows.into_iter().enumerate() {
        let left = corner + vec2(14.0, 15.5 + 19.0 * nth as f32);
        painter.circle_filled(left, 4.5, color);
        for (galley, indent) in [(name, 12.0), (note, 22.0 + name_width)] {
            painter.galley(Align2::LEFT_CENTER.anchor_size(left + vec2(indent, 0.0), galley.size()).min, galley, color);
        }
    }
}

/// Draws the colour ramp of an overlay, or of the right-hand twin.
fn legend(Canvas { painter, pane }: &Canvas, player: &Player) {
    let (Some(top), true) = (player.view.ramp_top, pane.number == usize::from(player.twin.is_some())) else { return };
    let distance = if top < 1e-3 { format!("{:.1} µm", top * 1e6) } else { format!("{:.0} mm", top * 1e3) };
    let (name, end) = match player.view.colouring() {
        Some(Overlay::Strain) => ("strain", format!("{} %", top * 1e2)),
        Some(Overlay::Map(_)) => ("painted", "full".into()),
        Some(Overlay::Speed) => ("speed", format!("{top} m/s")),
        Some(Overlay::Contacts) => ("contacts", top.to_string()),
        None if player.twin.is_some() => ("distance from its twin", distance),
        _ => return,
    };
    let card = Align2::RIGHT_BOTTOM.anchor_size(pane.rect.max - vec2(12.0, 12.0), vec2(200.0, 58.0));
    let inner = card.shrink2(vec2(10.0, 6.0));
    let font = FontId::proportional(12.0);
    painter.rect_filled(card, 6, theme::PANEL.gamma_multiply(0.85));
    for (side, text) in [(Align2::LEFT_TOP, name), (Align2::LEFT_BOTTOM, "0"), (Align2::RIGHT_BOTTOM, &end)] {
        painter.text(side.pos_in_rect(&inner), side, text, font.clone(), theme::TEXT);
    }
    for at in 0..inner.width() as u32 {
        let strip = Rect::from_min_size(inner.left_center() + vec2(at as f32, -4.0), vec2(1.5, 8.0));
        painter.rect_filled(strip, 0, theme::paint(ramp(at as f32 / inner.width())));
    }
}

pub fn order_and_cost(integrator: Integrator) -> String {
    let evaluations = counted(integrator.force_evaluations() as usize, "force evaluation", "force evaluations");
    format!("order {}, {evaluations}", integrator.order())
}

impl Canvas {
    fn line(&self, points: &[DVec3], stroke: Stroke) {
        let placed: Vec<Option<Pos2>> = points.iter().map(|&point| self.pane.project(point)).collect();
        for run in placed.split(Option::is_none) {
            let mut run: Vec<Pos2> = run.iter().flatten().copied().collect();
            run.dedup_by(|next, kept| next.distance(*kept) < 2.0);
            self.painter.line(run, stroke);
        }
    }

    fn dot(&self, point: DVec3, color: Color32) {
        self.painter.extend(self.pane.project(point).map(|at| egui::Shape::circle_filled(at, 2.8, color)));
    }

    fn ring(&self, centre: DVec3, radius: f64) {
        let Some(at) = self.pane.project(centre) else { return };
        let edges = DVec3::AXES.into_iter().filter_map(|axis| self.pane.project(centre + axis * radius));
        let reach = edges.map(|edge| edge.distance(at)).fold(0.0, f32::max);
        self.painter.circle_stroke(at, reach + 3.0, Stroke::new(1.2, Color32::from_white_alpha(110)));
    }
}
