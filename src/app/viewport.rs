//! The part of the window that shows the scene, and conversions between points of the screen and of the world.

use egui::{Align2, Color32, Painter, Pos2, Rect, vec2};
use glam::{DVec3, Vec2};

use super::playback::Player;
use super::theme;
use crate::render::Camera;

/// The narrowest viewports that the scenes' own cameras suit. Plots take a third of a viewport's height.
const USUAL_ASPECT: f32 = 1.15;
const USUAL_ASPECT_OVER_PLOTS: f32 = 1.7;

/// The whole viewport, or a twin's half of it.
#[derive(Clone, Copy)]
pub struct Pane {
    pub number: usize,
    pub rect: Rect,
    pub camera: Camera,
}

pub fn panes(viewport: Rect, player: &mut Player) -> Vec<Pane> {
    let (left, right) = viewport.split_left_right_at_fraction(0.5);
    let rects = if player.twin.is_some() { vec![left, right] } else { vec![viewport] };
    let aspect = (rects[0].width().max(1.0) / rects[0].height().max(1.0)).clamp(1e-3, 1e3);
    // The field of view is vertical, so a pane that grows narrow would lose the sides of the scene.
    let usual = if player.scene.description.lab.plots.is_empty() { USUAL_ASPECT } else { USUAL_ASPECT_OVER_PLOTS };
    let narrowness = (aspect * rects.len() as f32 / usual).min(1.0);
    if let Some((before, camera)) = player.view.narrowness.replace(narrowness).zip(player.view.camera.as_mut()) {
        camera.zoom(narrowness / before);
    }
    let camera = *player.camera(aspect);
    rects.into_iter().enumerate().map(|(number, rect)| Pane { number, rect, camera }).collect()
}

impl Pane {
    /// Converts a span on the screen from points to heights of the pane.
    pub fn heights(&self, span: egui::Vec2) -> Vec2 {
        Vec2::new(span.x, span.y) / self.rect.height().max(1.0)
    }

    pub fn in_view(&self, at: Pos2) -> Vec2 {
        self.heights(at - self.rect.center())
    }

    pub fn eye(&self) -> DVec3 {
        self.camera.eye().as_dvec3()
    }

    pub fn ray(&self, at: Pos2) -> DVec3 {
        self.camera.ray(self.in_view(at))
    }

    /// The point under `at` in the plane through `other` that has this normal.
    pub fn in_plane(&self, other: DVec3, normal: DVec3, at: Pos2) -> DVec3 {
        self.eye() + self.ray(at) * ((other - self.eye()).dot(normal) / self.ray(at).dot(normal))
    }

    /// The point of the world under `at` that is as deep in the view as `other`.
    pub fn at_depth_of(&self, other: DVec3, at: Pos2) -> DVec3 {
        self.in_plane(other, self.camera.ray(Vec2::ZERO), at)
    }

    /// The point under `at` in the upright plane through `other`. A view from steeply above uses its depth instead.
    pub fn in_upright_plane(&self, other: DVec3, at: Pos2) -> DVec3 {
        let ahead = self.camera.ray(Vec2::ZERO).with_y(0.0);
        if self.ray(at).dot(ahead) < 0.3 { self.at_depth_of(other, at) } else { self.in_plane(other, ahead, at) }
    }

    /// The metres that this many points of the screen cover at a point of the world.
    pub fn metres(&self, points: f32, there: DVec3) -> f64 {
        f64::from(points / self.rect.height().max(1.0) * self.camera.view_height()) * there.distance(self.eye())
    }

    /// Where a point of the world is on the screen. None if it is behind the eye, or very far out of view.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let seen = self.camera.project(point).filter(|seen| seen.length() < 1e3)?;
        Some(self.rect.center() + vec2(seen.x, seen.y) * self.rect.height())
    }

    /// Draws a line of text at one side of the pane.
    pub fn chip(&self, painter: &Painter, side: Align2, text: &str, color: Color32) {
        let font = egui::FontId::proportional(12.5);
        let mut job = egui::text::LayoutJob::simple(text.into(), font, color, self.rect.width() - 60.0);
        job.halign = side.x();
        let text = painter.layout_job(job);
        let place = side.anchor_size(side.pos_in_rect(&self.rect.shrink2(vec2(24.0, 17.0))), text.size());
        painter.rect_filled(place.expand2(vec2(12.0, 5.0)), 12, theme::PANEL.gamma_multiply(0.85));
        painter.galley(place.min - text.rect.min.to_vec2(), text, color);
    }
}

/// The distance from a point to a segment.
pub fn distance_to_segment(point: Pos2, start: Pos2, end: Pos2) -> f32 {
    let span = end - start;
    let share = ((point - start).dot(span) / span.length_sq().max(1e-6)).clamp(0.0, 1.0);
    point.distance(start + span * share)
}
